"""Every judgment, with the item that it is about."""

import json
from collections.abc import Iterator
from typing import Any

from evalhub.corpora.columns import BATCH_ROWS, at_numbers, in_batches, texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports
from evalhub.judging import screens
from evalhub.judging.models import Assignment, Criterion, Item, Judge
from evalhub.systems import services as systems

_HEADINGS = (  # noqa: SIM905
    "campaign item criterion segment document system version judge group score kind spans comment "
    "seconds time revisions excluded simulated translation source reference"
).split()
_ANSWER = "id item_id judge_id kind state scores spans comment seconds history updated"


def judgments_file(corpus: Corpus, kind: str = "csv") -> exports.Export:
    """A row for each version that a judgment counts for. A skip has a comment and no score."""
    return exports.table(f"{corpus} judgments", kind, _HEADINGS, _rows(corpus))


def _rows(corpus: Corpus) -> Iterator[list[Any]]:
    submissions = {one.pk: one for one in systems.submissions_of(corpus)}
    judges = Judge.objects.filter(campaign__corpus=corpus).select_related("campaign").in_bulk()
    criteria = dict(Criterion.objects.filter(campaign__corpus=corpus).values_list("pk", "name"))
    items = Item.objects.filter(criterion__in=criteria).order_by("pk")
    for batch in in_batches(items.iterator(BATCH_ROWS)):
        by_id = {item.pk: item for _, item in batch}
        documents = at_numbers(
            corpus.documents.all(), list({x.document_number for x in by_id.values()})
        )
        names = dict(documents.values_list("number", "name"))
        numbers = sorted({item.number for item in by_id.values() if not item.content})
        stored = {
            pk: dict(zip(numbers, texts_at(one.texts.all(), numbers), strict=True))
            for pk, one in submissions.items()
        }
        for answer in _answers(list(by_id)):
            item, judge = by_id[answer.item_id], judges[answer.judge_id]
            about = [judge.campaign.name, item.position, criteria[item.criterion_id], item.number]
            shown = screens.translations_in(item, answer.kind, answer.id) if item.content else []
            guides = [
                item.content[x][1] if x in item.content else "" for x in ("source", "reference")
            ]
            for panel, members in enumerate(item.panels):
                said = _answer(answer, judge, panel)
                for pk in members:
                    version, text = (
                        submissions[pk].version,
                        shown[panel][1] if shown else stored[pk][item.number],
                    )
                    yield [
                        *about,
                        names[item.document_number],
                        version.system.name,
                        version.label,
                        *said,
                        text,
                        *guides,
                    ]


def _answers(items: list[int]) -> Iterator[Any]:
    """As named tuples, which are made several times faster than models."""
    rows = Assignment.objects.filter(item__in=items, state__in=["done", "skipped", "late"])
    return iter(rows.order_by("item_id", "pk").values_list(*_ANSWER.split(), named=True))


def _answer(assignment: Any, judge: Judge, panel: int) -> list[Any]:
    spans = json.dumps(assignment.spans) if assignment.spans else ""
    return [
        judge.name,
        judge.group,
        assignment.scores[panel] if assignment.scores else None,
        "late" if assignment.state == Assignment.State.LATE else assignment.kind,
        spans,
        assignment.comment,
        assignment.seconds,
        assignment.updated.isoformat(timespec="seconds"),
        len(assignment.history),
        *("yes" if flag else "no" for flag in (judge.excluded, judge.simulated)),
    ]
