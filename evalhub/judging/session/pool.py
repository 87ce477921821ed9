"""Leases items to judges, so that each gets its number of different ones.

`Item.open` counts the places left, and changes only under the item's row lock. Callers hold the
judge's row lock, and save the judge. A judge walks the pool once, by a cursor, so the cost of the
next item does not grow; items that come back behind the cursor are flagged, and looked at first.
"""

import json
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from evalhub.core.bulk import InArray
from evalhub.judging.models import Assignment, Campaign, Item, Judge

LEASE = timedelta(minutes=30)
_RECLAIM_EVERY = 25

SLOT = """mod(position * %(each)s::bigint
    + mod((position - 1) / %(hands)s * %(shuffle)s::bigint, 2147483647), %(hands)s)"""
"""An item is dealt to the judges whose hand, added to its slot, comes round to under `each`. So
every run of as many items as there are hands is shared evenly."""
_DEALT = f"(returned OR mod(%(hand)s + {SLOT}, %(hands)s) < %(each)s)"
_NOT_MINE = (
    "NOT EXISTS (SELECT FROM judging_assignment WHERE item_id = i.id AND judge_id = %(judge)s)"
)
# A reference seen anywhere in a document rules out rating that document's fluency.
_STILL_BLIND = """NOT (i.blind AND EXISTS (
    SELECT FROM judging_assignment a JOIN judging_item seen ON seen.id = a.item_id
    WHERE a.judge_id = %(judge)s AND NOT seen.blind
      AND seen.document_number = i.document_number))"""
_OPEN = f"""SELECT id FROM judging_item i
    WHERE campaign_id = %(campaign)s AND open > 0 AND {_NOT_MINE} AND {_STILL_BLIND}"""
_BEHIND = f"{_OPEN} AND returned AND position <= %(cursor)s ORDER BY position"
_AHEAD = f"{_OPEN} AND {_DEALT} AND position > %(cursor)s ORDER BY position"
# One statement, since this is the hot path. The walk waits for a locked row rather than skip it,
# because the cursor would never come back to it.
_TAKE = f"""
UPDATE judging_item SET open = open - 1 WHERE id = coalesce(
    ({_BEHIND} LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED), ({_AHEAD} LIMIT 1 FOR NO KEY UPDATE))
RETURNING id, criterion_id, position, open, blind, panels, content"""
_COUNT = f"""
SELECT count(*) FROM (({_BEHIND} LIMIT %(most)s) UNION ALL ({_AHEAD} LIMIT %(most)s)) available"""
_OWN_PLACE = ("cursor", "hand", "hands", "shuffle")
_IN_COLUMNS = {name: f"j.{name}" for name in _OWN_PLACE}
_IN_COLUMNS |= {"judge": "j.id", "campaign": "%(campaign)s", "each": "%(each)s"}
_WITH_WORK = f"""
SELECT id FROM judging_judge j WHERE campaign_id = %(campaign)s AND active AND NOT excluded
  AND coalesce(({_BEHIND % _IN_COLUMNS} LIMIT 1), ({_AHEAD % _IN_COLUMNS} LIMIT 1)) IS NOT NULL"""


def _place_of(judge: Judge) -> dict[str, int]:
    return {
        "campaign": judge.campaign_id,
        "each": judge.campaign.per_item,
        "judge": judge.pk,
        **{name: getattr(judge, name) for name in _OWN_PLACE},
    }


def take(judge: Judge) -> Assignment | None:
    """A place on the judge's next item, as an assignment that is not saved yet."""
    with connection.cursor() as cursor:
        cursor.execute(_TAKE, _place_of(judge))
        if not (row := cursor.fetchone()):
            return None
    pk, criterion, position, places, blind, *texts = row
    panels, content = map(json.loads, texts)
    judge.cursor = max(judge.cursor, position)
    item = Item(pk=pk, criterion_id=criterion, blind=blind, panels=panels, content=content)
    item._state.adding = False
    # Successive judges of an item see its panels in turning order.
    return Assignment(item=item, rotation=places % len(panels))


def available(judge: Judge, most: int) -> int:
    """How many more items the judge could take now, counted no further than `most`."""
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, _place_of(judge) | {"most": most})
        return min(int(cursor.fetchone()[0]), most)


def judges_with_work(campaign: Campaign) -> set[int]:
    """The ids of those who have an item in hand, or could take one."""
    leased = Assignment.objects.filter(judge__campaign=campaign, state=Assignment.State.LEASED)
    with connection.cursor() as cursor:
        cursor.execute(_WITH_WORK, {"campaign": campaign.pk, "each": campaign.per_item})
        return {pk for (pk,) in cursor.fetchall()} | set(leased.values_list("judge", flat=True))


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


def count_places_again(judge: Judge) -> None:
    """On the items that the judge has done, after their work has been excluded or included."""
    firsts = Assignment.objects.filter(kind=Assignment.Kind.FIRST)
    ids = list(firsts.filter(judge=judge).values_list("item", flat=True))
    items = Item.objects.filter(InArray("id", ids))
    list(items.select_for_update(no_key=True).order_by("position").values_list("pk"))
    taken = firsts.filter(
        item=OuterRef("pk"),
        judge__excluded=False,
        state__in=[Assignment.State.LEASED, Assignment.State.DONE],
    )
    count = Subquery(taken.values("item").annotate(count=Count("pk")).values("count"))
    items.update(open=Greatest(judge.campaign.per_item - Coalesce(count, 0), 0), returned=True)


def take_back(assignments: QuerySet[Assignment]) -> int:
    """Return those that are leased to the pool. One that is being answered right now is left."""
    leased = assignments.filter(state=Assignment.State.LEASED)
    count = 0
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
