"""Stores judgments that were made elsewhere. A judge's new score replaces their old one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.utils import timezone

from evalhub.corpora.columns import BATCH_ROWS
from evalhub.formats.ratings import Rating
from evalhub.judging import services
from evalhub.judging.models import Assignment, Campaign, Criterion, Item, Judge


class Located(NamedTuple):
    rating: Rating
    criterion: Criterion
    submission: int
    number: int
    document_number: int


def store(campaign: Campaign, ratings: Sequence[Located]) -> Counter[str]:
    """How many were `added`, `revised` and `unchanged`."""
    judges, items = _judges(campaign, ratings), _items(campaign, ratings)
    stored: dict[tuple[int, int, str], list[Assignment]] = {}
    for assignment in Assignment.objects.filter(judge__campaign=campaign).order_by("pk"):
        stored.setdefault((assignment.item_id, assignment.judge_id, assignment.kind), []).append(
            assignment
        )
    new, outcomes, rated, now = [], Counter[str](), set(), timezone.now()
    for located in ratings:
        rating, item = located.rating, items[_item_key(located)]
        judge, kind = judges[rating.judge], rating.kind
        if kind == "first" and (item, judge.pk) in rated:
            kind = "repeat"
        elif kind == "first":
            rated.add((item, judge.pk))
        answer = {"scores": [rating.score], "spans": rating.spans, "comment": rating.comment}
        if earlier := stored.get((item, judge.pk, kind)):
            outcomes[_revise(earlier.pop(0), answer)] += 1
            continue
        judge.sequence += 1
        about = {
            "sequence": judge.sequence,
            "kind": kind,
            "seconds": rating.seconds,
            "updated": now,
        }
        new.append(Assignment(item_id=item, judge=judge, state="done", **about, **answer))
    Assignment.objects.bulk_create(new, BATCH_ROWS)
    Judge.objects.bulk_update(judges.values(), ["sequence"])
    return outcomes + Counter(added=len(new))


def _revise(assignment: Assignment, answer: dict[str, object]) -> str:
    before = {name: getattr(assignment, name) for name in answer}
    if before == answer:
        return "unchanged"
    history = [*assignment.history, {**before, "at": assignment.updated.isoformat()}]
    Assignment.objects.filter(pk=assignment.pk).update(
        **answer, history=history, updated=timezone.now()
    )
    return "revised"


def _judges(campaign: Campaign, ratings: Sequence[Located]) -> dict[str, Judge]:
    judges = {judge.name: judge for judge in campaign.judges.all()}
    for rating, *_ in ratings:
        if rating.judge not in judges:
            judges[rating.judge] = services.add_judge(
                campaign, rating.judge, rating.group, rating.simulated
            )
    return judges


def _item_key(located: Located) -> tuple[int, int, int]:
    return located.criterion.pk, located.number, located.submission


def _items(campaign: Campaign, ratings: Sequence[Located]) -> dict[tuple[int, int, int], int]:
    rows = campaign.items.values_list("criterion", "number", "panels", "pk")
    ids = {(criterion, number, panels[0][0]): pk for criterion, number, panels, pk in rows}
    wanted = {key: located for located in ratings if (key := _item_key(located)) not in ids}
    items = [
        Item(
            campaign=campaign,
            criterion=one.criterion,
            position=position,
            number=one.number,
            document_number=one.document_number,
            panels=[[one.submission]],
        )
        for position, one in enumerate(wanted.values(), len(ids) + 1)
    ]
    for submission in {one.submission for one in wanted.values()}:
        campaign.entrants.get_or_create(submission_id=submission)
    return ids | {
        key: item.pk
        for key, item in zip(wanted, Item.objects.bulk_create(items, BATCH_ROWS), strict=True)
    }
