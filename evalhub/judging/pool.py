"""Leases items to judges, so that each gets its number of different ones.

`Item.open` counts the places left, and changes only under the item's row lock. Callers hold the
judge's row lock, and save the judge. A judge walks the pool once, by a cursor, so the cost of the
next item does not grow; items that come back behind the cursor are flagged, and looked at first.
"""

import json
import random
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from evalhub.judging.models import Assignment, Item, Judge

LEASE = timedelta(minutes=30)
_RECLAIM_EVERY = 25
_CHECK_DISTANCE = range(4, 12)  # far enough back for the answer to be forgotten

_NOT_MINE = (
    "NOT EXISTS (SELECT FROM judging_assignment WHERE item_id = i.id AND judge_id = %(judge)s)"
)
# A reference seen anywhere in a document rules out rating that document's fluency.
_STILL_BLIND = """NOT (i.blind AND EXISTS (
    SELECT FROM judging_assignment a JOIN judging_item seen ON seen.id = a.item_id
    WHERE a.judge_id = %(judge)s AND NOT seen.blind
      AND seen.document_number = i.document_number))"""
# One statement, since this is the hot path. The walk waits for a locked row rather than skip it,
# because the cursor would never come back to it.
_TAKE = f"""
UPDATE judging_item SET open = open - 1 WHERE id = coalesce(
    (SELECT id FROM judging_item i
     WHERE campaign_id = %(campaign)s AND open > 0 AND returned AND position <= %(cursor)s
       AND {_NOT_MINE} AND {_STILL_BLIND}
     ORDER BY position LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED),
    (SELECT id FROM judging_item
     WHERE campaign_id = %(campaign)s AND open > 0 AND position > %(cursor)s
     ORDER BY position LIMIT 1 FOR NO KEY UPDATE))
RETURNING id, criterion_id, position, open, blind, panels, content"""


def lease(judge: Judge) -> Assignment | None:
    """The judge's next assignment, or None if nothing is left for them."""
    sequence = judge.sequence + 1
    assignment = _check(judge, sequence) or _from_pool(judge)
    if assignment:
        assignment.judge, assignment.sequence, assignment.updated = judge, sequence, timezone.now()
        assignment.save(force_insert=True)
        judge.sequence = sequence
    return assignment


def _from_pool(judge: Judge) -> Assignment | None:
    with connection.cursor() as cursor:
        cursor.execute(
            _TAKE, {"campaign": judge.campaign_id, "judge": judge.pk, "cursor": judge.cursor}
        )
        if not (row := cursor.fetchone()):
            return None
    pk, criterion, position, places, blind, *texts = row
    panels, content = map(json.loads, texts)
    judge.cursor = max(judge.cursor, position)
    item = Item(pk=pk, criterion_id=criterion, blind=blind, panels=panels, content=content)
    item._state.adding = False
    # Successive judges of an item see its panels in turning order.
    return Assignment(item=item, rotation=places % len(panels))


def _check(judge: Judge, sequence: int) -> Assignment | None:
    """Now and then, an item that the judge rated a while ago: as it was, or degraded."""
    chance = random.Random(f"{judge.campaign.seed} {judge.name} {sequence}")
    if chance.random() * 100 >= judge.campaign.checks:
        return None
    wanted = [sequence - chance.choice(_CHECK_DISTANCE), sequence - 1]
    found = list(
        judge.assignments.filter(sequence__in=wanted).select_related("item").order_by("sequence")
    )
    if len(found) < 2 or any(one.kind != Assignment.Kind.FIRST for one in found):
        return None
    earlier, latest = found
    item = earlier.item
    if earlier.state != Assignment.State.DONE or item.criterion_id != latest.item.criterion_id:
        return None
    if item.blind and not still_blind(judge, item):
        return None
    degrade = (
        len(item.panels) == 1
        and len(item.content["translations"][0][1]) > 20
        and chance.random() < 0.5
    )
    kind = Assignment.Kind.CONTROL if degrade else Assignment.Kind.REPEAT
    return Assignment(item=item, kind=kind, rotation=(earlier.rotation + 1) % len(item.panels))


def still_blind(judge: Judge, item: Item) -> bool:
    """False if the item is to be rated blind, and the judge has since seen its reference."""
    with connection.cursor() as cursor:
        query = f"SELECT {_STILL_BLIND} FROM judging_item i WHERE id = %(item)s"
        cursor.execute(query, {"judge": judge.pk, "item": item.pk})
        return bool(cursor.fetchone()[0])


def retake(assignment: Assignment) -> bool:
    """Claim a place again for work that was given back, if one is still open."""
    if assignment.kind != Assignment.Kind.FIRST:
        return True
    return bool(Item.objects.filter(pk=assignment.item_id, open__gt=0).update(open=F("open") - 1))


def release(assignment: Assignment) -> None:
    if assignment.kind == Assignment.Kind.FIRST:
        Item.objects.filter(pk=assignment.item_id).update(open=F("open") + 1, returned=True)


def take_back(assignments: QuerySet[Assignment]) -> int:
    """Return those that are leased to the pool. One that is being answered right now is left."""
    leased, count = assignments.filter(state=Assignment.State.LEASED), 0
    for pk in leased.values_list("pk", flat=True):
        with transaction.atomic():  # one by one, so that no two item locks are ever held
            for assignment in leased.select_for_update(skip_locked=True, of=["self"]).filter(pk=pk):
                Assignment.objects.filter(pk=pk).update(state=Assignment.State.EXPIRED)
                release(assignment)
                count += 1
    return count


def reclaim(judge: Judge, always: bool) -> int:
    """Take back the campaign's abandoned work. Unless `always`, only now and then."""
    if not always and judge.sequence % _RECLAIM_EVERY:
        return 0
    old = Assignment.objects.filter(
        judge__campaign=judge.campaign_id, updated__lt=timezone.now() - LEASE
    )
    return take_back(old)
