"""Every judgment, with the item that it is about."""

import json
from collections.abc import Iterator
from typing import Any

from evalhub.corpora.columns import BATCH_ROWS, in_batches, texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports
from evalhub.judging import screens
from evalhub.judging.models import Assignment
from evalhub.systems import services as systems

_HEADINGS = [
    "campaign",
    "item",
    "criterion",
    "segment",
    "document",
    "system",
    "version",
    "judge",
    "group",
]
_HEADINGS += [
    "score",
    "kind",
    "spans",
    "comment",
    "seconds",
    "time",
    "revisions",
    "excluded",
    "simulated",
]
_HEADINGS += ["translation", "source", "reference"]


def judgments_file(corpus: Corpus, kind: str = "csv") -> exports.Export:
    """A row for each version that a judgment counts for. A skip has a comment and no score."""
    return exports.table(f"{corpus} judgments", kind, _HEADINGS, _rows(corpus))


def _rows(corpus: Corpus) -> Iterator[list[Any]]:
    submissions = {one.pk: one for one in systems.submissions_of(corpus)}
    documents = dict(corpus.documents.values_list("number", "name"))
    answered = Assignment.objects.filter(
        judge__campaign__corpus=corpus, state__in=["done", "skipped", "late"]
    )
    answered = answered.select_related("item").prefetch_related(
        "judge__campaign", "item__criterion"
    )
    for batch in in_batches(answered.order_by("item", "pk").iterator(BATCH_ROWS)):
        numbers = sorted({one.item.number for _, one in batch if not one.item.content})
        stored = {
            pk: dict(zip(numbers, texts_at(s.texts.all(), numbers), strict=True))
            for pk, s in submissions.items()
        }
        for _, assignment in batch:
            item, judge = assignment.item, assignment.judge
            about = [
                judge.campaign.name,
                item.position,
                item.criterion.name,
                item.number,
                documents[item.document_number],
            ]
            shown = (
                screens.turned(screens.shown_translations(assignment), -assignment.rotation)
                if item.content
                else []
            )
            guides = [
                item.content[side][1] if side in item.content else ""
                for side in ("source", "reference")
            ]
            for panel, members in enumerate(item.panels):
                for pk in members:
                    version, text = (
                        submissions[pk].version,
                        shown[panel][1] if shown else stored[pk][item.number],
                    )
                    yield [
                        *about,
                        version.system.name,
                        version.label,
                        *_answer(assignment, panel),
                        text,
                        *guides,
                    ]


def _answer(assignment: Assignment, panel: int) -> list[Any]:
    judge, spans = assignment.judge, json.dumps(assignment.spans) if assignment.spans else ""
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
