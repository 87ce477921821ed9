"""Exported campaigns: restored where the corpus lacks them, and only checked where it has them."""

import datetime
from collections.abc import Iterator
from typing import Any, NamedTuple

from evalhub.core.bulk import InArray
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating
from evalhub.judging.imported.intake import Intake, Restored, folded
from evalhub.judging.models import Assignment, Campaign, Criterion, Item

_ANOTHER_NAME = "To import it as another campaign, change the name in the file's column `campaign`."


class Answer(NamedTuple):
    rating: Rating
    state: str
    time: datetime.datetime | None
    scores: dict[int, float | None]
    """By submission."""


class JudgedItem(NamedTuple):
    campaign: str
    criterion: str
    position: int
    number: int
    document_number: int
    panels: list[list[int]]
    content: dict[str, Any]
    answers: list[Answer]
    """None for versions that tie unasked."""
    line: int


def count_differing(file: InputFile, campaign: Campaign, items: list[JudgedItem]) -> int:
    """For a campaign that was judged here, whose answers no file changes: how many of the file's
    differ from them. One that the campaign never had is refused."""
    stored = _stored_items(campaign, items)
    judges = dict(campaign.judges.values_list("pk", "name"))
    given: dict[tuple[int, str], list[list[float]]] = {}
    rows = Assignment.objects.filter(InArray("item", [item.pk for item in stored.values()]))
    for pk, judge, scores in rows.values_list("item", "judge", "scores"):
        given.setdefault((pk, folded(judges[judge])), []).append(scores)
    differing = 0
    for item in items:
        own = stored.get((item.criterion, item.position))
        for answer in item.answers:
            earlier = given.get((own.pk, folded(answer.rating.judge))) if own else None
            if not (own and earlier and own.number == item.number and _shows(own, answer)):
                cause = f"{campaign.corpus} has a campaign {campaign}, but not this judgment in it."
                raise file.error(f"{cause} {_ANOTHER_NAME}", answer.rating.line)
            if not any(_agrees(own, scores, answer) for scores in earlier):
                differing += 1
    return differing


def _stored_items(campaign: Campaign, items: list[JudgedItem]) -> dict[tuple[str, int], Item]:
    """By criterion and position."""
    names = dict(campaign.criteria.values_list("pk", "name"))
    found = Item.objects.filter(
        InArray("position", [x.position for x in items]), criterion__in=names
    )
    return {(names[item.criterion_id], item.position): item for item in found.defer("content")}


def _shows(item: Item, answer: Answer) -> bool:
    return set(answer.scores) <= {version for panel in item.panels for version in panel}


def _agrees(item: Item, scores: list[float], answer: Answer) -> bool:
    panels = zip(item.panels, scores, strict=False)
    stored = {version: score for panel, score in panels for version in panel}
    return all(stored.get(version) == score for version, score in answer.scores.items())


def restore(file: InputFile, intake: Intake, campaign: Campaign, items: list[JudgedItem]) -> None:
    """Adds the items that an imported campaign lacks, and stages their answers."""
    stored = _stored_items(campaign, items)
    new = []
    for item in items:
        criterion = intake.criteria[item.campaign, item.criterion]
        _check_panels(file, criterion, item)
        if own := stored.get((item.criterion, item.position)):
            if own.number != item.number or _as_sets(own.panels) != _as_sets(item.panels):
                cause = f"{campaign.corpus} has a campaign {campaign} whose item differs from this."
                raise file.error(f"{cause} {_ANOTHER_NAME}", item.line)
        else:
            stored[item.criterion, item.position] = _as_row(item, criterion)
            new.append(stored[item.criterion, item.position])
    Item.objects.bulk_create(new)
    intake.note_items(campaign, new)
    intake.note_ties([stored[x.criterion, x.position].pk for x in items if not x.answers])
    intake.stage_restored(
        answer for x in items for answer in _answers(file, x, stored[x.criterion, x.position].pk)
    )


def _as_sets(panels: list[list[int]]) -> list[set[int]]:
    return list(map(set, panels))


def _check_panels(file: InputFile, criterion: Criterion, item: JudgedItem) -> None:
    protocol = criterion.protocol
    count = len(item.panels)
    if not item.answers:
        is_whole = protocol.widget == "pair" and count == 1
    elif protocol.widget == "pair":
        is_whole = count == 2
    else:
        is_whole = protocol.whole_documents or count == 1
    if not is_whole:
        cause = f"its item has {count} different texts, which {criterion} cannot have."
        raise file.error(f"{cause} Have rows been removed or changed?", item.line)


def _as_row(item: JudgedItem, criterion: Criterion) -> Item:
    return Item(
        campaign_id=criterion.campaign_id,
        criterion=criterion,
        position=item.position,
        number=item.number,
        document_number=item.document_number,
        panels=item.panels,
        content=item.content,
    )


def _answers(file: InputFile, item: JudgedItem, pk: int) -> Iterator[Restored]:
    for answer in item.answers:
        given = [{answer.scores[x] for x in panel if x in answer.scores} for panel in item.panels]
        scores = [score for same in given for score in same if score is not None]
        is_whole = len(scores) == len(given) and all(len(same) == 1 for same in given)
        if scores and not is_whole:
            raise file.error(
                f"{answer.rating.judge} needs exactly one score for each text of this item. "
                "Have rows been removed or changed?",
                answer.rating.line,
            )
        yield Restored(item.campaign, pk, answer.rating, scores, answer.state, answer.time)
