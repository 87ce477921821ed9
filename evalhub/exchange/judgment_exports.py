"""Every judgment, with the item that it is about."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import orjson
from django.db.models import Func, IntegerField, TextField
from django.db.models.functions import Cast

from evalhub.corpora.columns import BATCH_ROWS, Among, at_numbers, in_batches, texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports
from evalhub.judging import screens
from evalhub.judging.models import Assignment, Criterion, Item, Judge
from evalhub.systems import services as systems
from evalhub.systems.models import Submission

_HEADINGS = (  # noqa: SIM905
    "campaign item criterion segment document system version judge group score kind spans comment "
    "seconds time revisions excluded simulated translation source reference"
).split()
_ANSWER = "id item_id judge_id kind state given marked comment seconds revisions updated"


def judgments_file(corpus: Corpus, kind: str = "csv") -> exports.Export:
    """A row for each version that a judgment counts for. A skip has a comment and no score."""
    return exports.table(f"{corpus} judgments", kind, _HEADINGS, _rows(corpus))


def _rows(corpus: Corpus) -> Iterator[list[Any]]:
    submissions = {one.pk: one for one in systems.submissions_of(corpus)}
    judges = Judge.objects.filter(campaign__corpus=corpus).in_bulk()
    criteria = Criterion.objects.filter(campaign__corpus=corpus).select_related("campaign")
    for criterion in criteria:
        for batch in in_batches(criterion.items.order_by("pk").iterator(BATCH_ROWS)):
            items = [item for _, item in batch]
            yield from _Part(criterion, items, submissions).rows(judges)


class _Part:
    """Some of a criterion's items, with the names and texts that they do not hold themselves."""

    def __init__(
        self, criterion: Criterion, items: list[Item], submissions: dict[int, Submission]
    ) -> None:
        self.criterion, self.items = criterion, {item.pk: item for item in items}
        self.versions = {pk: one.version for pk, one in submissions.items()}
        documents = list({item.document_number for item in items})
        stored = at_numbers(criterion.campaign.corpus.documents.all(), documents)
        self.documents = dict(stored.values_list("number", "name"))
        imported: dict[int, list[int]] = {}
        for item in items:
            if not item.content:
                imported.setdefault(item.panels[0][0], []).append(item.number)
        self.texts = {
            pk: dict(zip(numbers, texts_at(submissions[pk].texts.all(), numbers), strict=True))
            for pk, numbers in imported.items()
        }

    def rows(self, judges: dict[int, Judge]) -> Iterator[list[Any]]:
        for pk, answers in groupby(_answers(list(self.items)), attrgetter("item_id")):
            item = self.items[pk]
            about = [self.criterion.campaign.name, item.position, self.criterion.name, item.number]
            about.append(self.documents[item.document_number])
            guides = [item.content.get(side, ["", ""])[1] for side in ("source", "reference")]
            for answer in answers:
                for panel, text in enumerate(self._shown(item, answer)):
                    said = _answer(answer, judges[answer.judge_id], panel)
                    for version in map(self.versions.__getitem__, item.panels[panel]):
                        yield [*about, version.system.name, version.label, *said, text, *guides]

    def _shown(self, item: Item, answer: Any) -> list[str]:
        if not item.content:
            return [self.texts[item.panels[0][0]][item.number]]
        return [passage[1] for passage in screens.translations_in(item, answer.kind, answer.id)]


def _answers(items: list[int]) -> Iterable[Any]:
    """As named tuples of plain values, which are made several times faster than models."""
    rows = Assignment.objects.filter(Among("item", items), state__in=["done", "skipped", "late"])
    plain = rows.annotate(
        given=Cast("scores", TextField()),
        marked=Cast("spans", TextField()),
        revisions=Func("history", function="jsonb_array_length", output_field=IntegerField()),
    )
    return plain.order_by("item_id", "pk").values_list(*_ANSWER.split(), named=True)


def _answer(assignment: Any, judge: Judge, panel: int) -> list[Any]:
    scores = orjson.loads(assignment.given)
    return [
        judge.name,
        judge.group,
        scores[panel] if scores else None,
        "late" if assignment.state == "late" else assignment.kind,
        "" if assignment.marked == "[]" else assignment.marked,
        assignment.comment,
        assignment.seconds,
        assignment.updated.isoformat(timespec="seconds"),
        assignment.revisions,
        "yes" if judge.excluded else "no",
        "yes" if judge.simulated else "no",
    ]
