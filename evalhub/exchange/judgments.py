"""Imports judgments that were made elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import PurePath
from statistics import fmean
from typing import Any, NamedTuple

from django.db import transaction

from evalhub.core.changes import record
from evalhub.core.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.exchange import exported_items
from evalhub.exchange.appraise_passages import Passages
from evalhub.exchange.judged_texts import check_translations
from evalhub.exchange.locating import BY_SOURCE, Locator, Placed
from evalhub.exchange.naming import Versions
from evalhub.exchange.scales import GUESSED, Scale, ScaleFinder
from evalhub.exchange.survey import Survey
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import read_ratings
from evalhub.formats.ratings.records import Origin, Rating, SpooledRatings
from evalhub.formats.records import Reading
from evalhub.judging.imported import restoring
from evalhub.judging.imported.intake import PLAIN_CAMPAIGN, Intake, Located, Roster, folded
from evalhub.judging.models import Campaign, Criterion, Judge
from evalhub.judging.protocols import BUILT_IN, Protocol, parse_scale
from evalhub.judging.setup import services
from scoring import InputError

_ITEMS_AT_ONCE = 2000


@dataclass(frozen=True)
class ImportOptions:
    """What a user can say where the file does not settle it."""

    scale: str = ""
    criterion: str = ""
    """Replaces the name that the file gives."""
    first_segment: int | None = None
    numbering: str = ""
    versions: Sequence[str] = ()
    whole_corpus: bool | None = None
    """Whether the campaigns in an export of version 0.1 sampled all of the corpus."""


class ImportedJudgments(NamedTuple):
    added: int
    revised: int
    unchanged: int
    notices: list[str]

    def __str__(self) -> str:
        return f"Added: {self.added:,}. Revised: {self.revised:,}. Unchanged: {self.unchanged:,}."


@transaction.atomic
def import_judgments(
    corpus: Corpus, file: InputFile, scale: str = "", **options: Any
) -> ImportedJudgments:
    """Into the corpus's campaign `imported` or, from EvalHub's own export, into their campaigns."""
    imported = Importer(corpus, file, ImportOptions(scale, **options)).run()
    if imported.added or imported.revised:
        detail = f"{imported.added:,} new, {imported.revised:,} revised"
        record("Imported judgments into", corpus, detail)
    else:
        transaction.set_rollback(True)  # a file that changes nothing leaves no trace
    return imported


class _DocumentMeans:
    """A judge's rows for the segments of one document are one judgment of it, and no repeats."""

    def __init__(self) -> None:
        self.groups: dict[tuple[object, ...], tuple[Located, list[float]]] = {}

    def add(self, row: Located) -> None:
        rating = row.rating
        key = folded(rating.judge), rating.criterion, rating.kind, row.submission, row.number
        self.groups.setdefault(key, (row, []))[1].append(rating.score or 0)

    def means(self) -> Iterator[Located]:
        for first, scores in self.groups.values():
            yield first._replace(rating=replace(first.rating, score=fmean(scores)))


class Importer:
    """Keeps what each step has understood, so that a preview can show it beside a refusal."""

    def __init__(self, corpus: Corpus, file: InputFile, options: ImportOptions) -> None:
        self.corpus = corpus
        self.file = file
        self.options = options
        self.reading = Reading(corpus.source_language, corpus.target_language)
        self.locator = Locator(corpus, file, self.reading)
        self.versions = Versions(corpus, file, options.versions)
        self.survey = Survey(file, self.reading, self.versions, options.criterion)
        self.format = ""
        self.ratings = SpooledRatings([])
        self.placed: Placed | None = None
        self.judged_here: dict[str, Campaign] = {}
        """The file's campaigns whose judges worked in this corpus. No file changes those."""
        self.campaigns: dict[str, Campaign] = {}
        """The others."""
        self.scales: dict[tuple[str, str], Scale] = {}
        self.judges: dict[tuple[str, str], Judge] = {}

    def run(self) -> ImportedJudgments:
        """Needs a transaction."""
        self._read()
        self._locate()
        self._find_campaigns()
        criteria = self._settle_criteria()
        self._enrol_judges()
        intake = None
        if self.campaigns:
            intake = Intake(self.campaigns, criteria, self.judges, PurePath(self.file.name).name)
            intake.stage(self._plain_ratings())
        unchanged = self._take_exported_campaigns(intake) if self.format == "export" else 0
        added, revised = intake.merge() if intake else (0, 0)
        unchanged += intake.count - added - revised if intake else 0
        return ImportedJudgments(added, revised, unchanged, list(self.reading.notices))

    def numbered(self) -> Iterator[tuple[Rating, int]]:
        """The ratings with their segments, once those are known."""
        if self.placed:
            yield from zip(self.ratings, map(int, self.placed.numbers), strict=True)

    def _notice(self, message: str) -> None:
        self.reading.notice(self.file, message)

    def _read(self) -> None:
        stored = Criterion.objects.filter(campaign__corpus=self.corpus)
        criteria = {*BUILT_IN, *stored.values_list("name", flat=True)}
        self.format, found = read_ratings(self.file, self.reading, criteria)
        if self.format == "appraise":
            found = self._in_documents(list(found))
        self.ratings = SpooledRatings(self.survey.noting(found))
        if not self.ratings:
            causes = ["it has no judgments of this corpus.", *self.reading.notices]
            raise self.file.error(" ".join(causes))
        self.versions.check_all_chosen_are_used()

    def _in_documents(self, ratings: list[Rating]) -> list[Rating]:
        """Items that Appraise numbered within passages are numbered within their documents."""
        first = self.options.first_segment or 0
        passages = Passages(self.locator, self.versions, first)
        if not any(map(passages.is_in_one, ratings)):
            return ratings
        self.options = replace(self.options, numbering="document", first_segment=first)
        return passages.renumbered(ratings)

    def _locate(self) -> None:
        numbering = self.options.numbering
        first = self.options.first_segment
        self.placed = self.locator.place(self.format, self.ratings, numbering, first)
        if self.format == "export" or self.placed.words == BY_SOURCE:
            check_translations(self.file, self.versions, self.numbered())

    def _find_campaigns(self) -> None:
        """Those that will be written to are locked, so that two imports take turns."""
        live = self.corpus.campaigns.exclude(state=Campaign.State.IMPORTED)
        self.judged_here = {x.name: x for x in live if x.name in self.survey.campaigns}
        rows = Campaign.objects.select_for_update().filter(corpus=self.corpus)
        for name, origin in self.survey.campaigns.items():
            if name in self.judged_here:
                continue
            check_fields(Campaign, name=name)
            campaign = rows.filter(name=name).first()
            if not campaign:
                settings = {"state": Campaign.State.IMPORTED, **self._sample_of(name, origin)}
                campaign, _ = rows.get_or_create(corpus=self.corpus, name=name, defaults=settings)
            self._check_same_sample(campaign, origin)
            self.campaigns[name] = campaign

    def _sample_of(self, name: str, origin: Origin | None) -> dict[str, Any]:
        if not origin or name == PLAIN_CAMPAIGN:
            return {}
        if origin.changed_only is not None:
            return {"changed_only": origin.changed_only, "selection": origin.selection}
        if self.options.whole_corpus is None:
            raise self.file.error(
                f"it does not say whether the campaign {name} sampled the whole corpus, and only "
                "then may its judgments be pooled with others. Export it again, or say which, as "
                "with --whole-corpus or --no-whole-corpus."
            )
        return {} if self.options.whole_corpus else {"selection": "a part of the corpus"}

    def _check_same_sample(self, campaign: Campaign, origin: Origin | None) -> None:
        if not origin or origin.changed_only is None:
            return
        here = campaign.changed_only, bool(campaign.selection)
        if here != (origin.changed_only, bool(origin.selection)):
            raise self.file.error(
                f"{self.corpus} has a campaign {campaign} that sampled it in another way. To "
                "import this one beside it, change the name in the file's column `campaign`."
            )

    def _settle_criteria(self) -> dict[tuple[str, str], Criterion]:
        given = parse_scale(self.options.scale) if self.options.scale else None
        criteria = {}
        for (campaign, name), scores in self.survey.criteria.items():
            if campaign in self.judged_here:
                continue
            check_fields(Criterion, name=name)
            scale = ScaleFinder(self.corpus, self.file, self.format, scores).settle(given)
            self.scales[campaign, name] = scale
            criteria[campaign, name] = self._criterion(
                self.campaigns[campaign], scale, scores.first
            )
            self._comment_on(scale, scores.first)
        return criteria

    def _criterion(self, campaign: Campaign, scale: Scale, first: Rating) -> Criterion:
        if stored := campaign.criteria.filter(name=first.criterion).first():
            return stored
        criterion = services.add_criterion(campaign, scale.protocol)
        if first.origin and campaign.changed_only:
            criterion.share = first.origin.share
            criterion.save(update_fields=["share"])
        return criterion

    def _comment_on(self, scale: Scale, first: Rating) -> None:
        name = first.criterion
        if scale.origin == GUESSED:
            self._notice(f"by its scores, the scale of {name} is taken to be {scale}.")
        if scale.protocol.whole_documents and first.segment and not first.origin:
            self._notice(
                f"{name} is judged by whole documents, so each row counts for its segment's "
                "document, and a judge's rows for one document are averaged."
            )
        if scale.protocol.widget == "pair" and first.origin and not first.origin.protocol:
            self._notice(f"it lacks the ties of identical texts, so {name} is without them.")

    def _enrol_judges(self) -> None:
        rosters = {name: Roster(campaign) for name, campaign in self.campaigns.items()}
        for (campaign, name), person in self.survey.judges.items():
            if campaign in self.judged_here:
                continue
            judge = self.judges[campaign, name] = rosters[campaign].judge_for(person)
            if judge.name != name:
                self._notice(f"{name!r} is taken to be the judge {judge}.")
            if person.excluded not in (None, judge.excluded):
                stays = "excluded from" if judge.excluded else "included in"
                self._notice(f"{judge} stays {stays} the results, as set in {campaign}.")

    def _plain_ratings(self) -> Iterator[Located]:
        documents = self.locator.document_numbers
        starts = self.locator.document_starts
        by_document = _DocumentMeans()
        for rating, number in self.numbered():
            if rating.origin and rating.origin.campaign != PLAIN_CAMPAIGN:
                continue
            protocol = self.scales[PLAIN_CAMPAIGN, rating.criterion].protocol
            document = int(documents[number - 1])
            if rating.score is None:
                rating.score = self._penalty(protocol, rating)
            for submission in self.versions.found[rating.system]:
                if protocol.whole_documents and rating.segment and not rating.origin:
                    first = int(starts[document - 1])
                    by_document.add(Located(rating, submission.pk, first, document))
                else:
                    yield Located(rating, submission.pk, number, document)
        yield from by_document.means()

    def _penalty(self, protocol: Protocol, rating: Rating) -> float:
        try:
            penalty = protocol.imported_penalty(rating.spans)
        except InputError as error:
            raise self.file.error(str(error), rating.line) from error
        if not protocol.low <= penalty <= protocol.high:
            cause = f"its errors come to {penalty:g}, which is outside {protocol.name}'s scale."
            raise self.file.error(cause, rating.line)
        return penalty

    def _take_exported_campaigns(self, intake: Intake | None) -> int:
        """Gives the number of judgments that were made here, and are left as they are."""
        kept = differing = 0
        items = exported_items.items_in(self.file, self._exported_rows())
        for name, own in groupby(items, attrgetter("campaign")):
            while batch := list(islice(own, _ITEMS_AT_ONCE)):
                if name in self.judged_here:
                    differing += restoring.count_differing(self.file, self.judged_here[name], batch)
                    kept += sum(len(item.answers) for item in batch)
                elif intake:
                    restoring.restore(self.file, intake, self.campaigns[name], batch)
        if differing:
            self._notice(
                f"{differing:,} of its judgments differ from what their judges have answered "
                "here. The judges' own answers stay."
            )
        return kept

    def _exported_rows(self) -> Iterator[exported_items.ExportedRow]:
        for rating, number in self.numbered():
            if rating.origin and rating.origin.campaign != PLAIN_CAMPAIGN:
                document = int(self.locator.document_numbers[number - 1])
                for submission in self.versions.found[rating.system]:
                    yield exported_items.ExportedRow(rating, submission.pk, number, document)
