"""Every judgment, with the item that it is about."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import orjson
from django.db.models import Func, IntegerField, Max, TextField
from django.db.models.functions import Cast

from evalhub.core.bulk import BATCH_ROWS, InArray, in_batches
from evalhub.corpora.columns import at_numbers, texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import definitions, exports
from evalhub.formats.ratings.exported import HEADINGS
from evalhub.formats.ratings.records import IDENTICAL
from evalhub.judging.models import Assignment, Campaign, Criterion, Item, Judge
from evalhub.judging.session import screens
from evalhub.systems import services as systems
from evalhub.systems.models import Submission

_ANSWER = "id item_id judge_id kind state given marked comment seconds revisions updated"
_NOT_ASKED = ["", "", None, IDENTICAL, "", "", None, "", None, "", ""]


def judgments_file(
    corpus: Corpus, kind: str = "csv", campaign: Campaign | None = None
) -> exports.Export:
    """A row for each version that a judgment counts for. A skip has a comment and no score."""
    name = f"{corpus} {campaign} judgments" if campaign else f"{corpus} judgments"
    campaigns = [campaign] if campaign else list(corpus.campaigns.all())
    return exports.table(name, kind, HEADINGS, _rows(corpus, campaigns))


def _rows(corpus: Corpus, campaigns: list[Campaign]) -> Iterator[list[Any]]:
    submissions = {one.pk: one for one in systems.submissions_of(corpus)}
    judges = Judge.objects.filter(campaign__in=campaigns).in_bulk()
    for criterion in Criterion.objects.filter(campaign__in=campaigns).select_related("campaign"):
        last_tie = _last_counted_tie(criterion)
        for batch in in_batches(criterion.items.order_by("pk").iterator(BATCH_ROWS)):
            part = _Part(criterion, [item for _, item in batch], submissions)
            yield from part.rows(judges)
            yield from part.ties(last_tie)


def _last_counted_tie(criterion: Criterion) -> float:
    """The item up to which versions with the same text tie: as far as the judging has come."""
    if criterion.protocol.widget != "pair":
        return 0
    done = Assignment.objects.filter(item__criterion=criterion, state=Assignment.State.DONE)
    reached: int = done.aggregate(last=Max("item", default=0))["last"]
    if reached and not criterion.items.filter(pk__gt=reached, panels__1__isnull=False).exists():
        return float("inf")
    return reached


class _Part:
    """Some of a criterion's items, with the names and texts that they do not hold themselves."""

    def __init__(
        self, criterion: Criterion, items: list[Item], submissions: dict[int, Submission]
    ) -> None:
        self.criterion = criterion
        self.items = {item.pk: item for item in items}
        self.campaign = campaign = criterion.campaign
        self.versions = {pk: one.version for pk, one in submissions.items()}
        documents = list({item.document_number for item in items})
        stored = at_numbers(campaign.corpus.documents.all(), documents)
        self.documents = dict(stored.values_list("number", "name"))
        imported: dict[int, list[int]] = {}
        for item in items:
            if not item.content:
                imported.setdefault(item.panels[0][0], []).append(item.number)
        self.texts = {
            pk: dict(zip(numbers, texts_at(submissions[pk].texts.all(), numbers), strict=True))
            for pk, numbers in imported.items()
        }
        self.design = [_yes_or_no(campaign.changed_only), campaign.selection, criterion.share]
        self.design.append(definitions.write(criterion.protocol))

    def rows(self, judges: dict[int, Judge]) -> Iterator[list[Any]]:
        for pk, answers in groupby(_answers(list(self.items)), attrgetter("item_id")):
            item = self.items[pk]
            for answer in answers:
                for panel, text in enumerate(self._shown(item, answer)):
                    said = _answer(answer, judges[answer.judge_id], panel)
                    yield from self._panel_rows(item, panel, said, text)

    def ties(self, last: float) -> Iterator[list[Any]]:
        """No judge is asked about these, but a preference's results count them."""
        for item in self.items.values():
            if item.pk <= last and len(item.panels) == 1:
                yield from self._panel_rows(item, 0, _NOT_ASKED, item.content["translations"][0][1])

    def _panel_rows(
        self, item: Item, panel: int, said: list[Any], text: str
    ) -> Iterator[list[Any]]:
        about = [self.campaign.name, item.position, self.criterion.name, item.number]
        about.append(self.documents[item.document_number])
        guides = [item.content.get(side, ["", ""])[1] for side in ("source", "reference")]
        rest = [*said, text, *guides, panel + 1, *self.design]
        for version in map(self.versions.__getitem__, item.panels[panel]):
            yield [*about, version.system.name, version.label, *rest]

    def _shown(self, item: Item, answer: Any) -> list[str]:
        """How a control was degraded elsewhere is not known, so it has the text as it was."""
        if not item.content:
            return [self.texts[item.panels[0][0]][item.number]]
        if self.campaign.state == Campaign.State.IMPORTED:
            return [passage[1] for passage in item.content["translations"]]
        return [passage[1] for passage in screens.translations_in(item, answer.kind, answer.id)]


def _answers(items: list[int]) -> Iterable[Any]:
    """As named tuples of plain values, which are made several times faster than models."""
    rows = Assignment.objects.filter(InArray("item", items), state__in=["done", "skipped", "late"])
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
        _yes_or_no(judge.excluded),
        _yes_or_no(judge.simulated),
    ]


def _yes_or_no(value: bool) -> str:
    return "yes" if value else "no"
