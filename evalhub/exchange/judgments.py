"""Imports judgments that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import in_batches
from evalhub.corpora.models import Corpus
from evalhub.exchange.locating import Locator
from evalhub.formats import mqm
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import Rating, read_ratings
from evalhub.formats.records import Reading
from evalhub.judging import intake, services
from evalhub.judging.models import Campaign, Criterion
from evalhub.judging.protocols import BUILT_IN, Protocol, parse_scale
from evalhub.scores.services import queue_scoring
from evalhub.systems import services as systems
from scoring import InputError

_USUAL_SCALES = [(1, 5), (0, 100), (-20, 20)]  # the last is for z-scores
_FITS = 0.95  # the rest are taken for mistakes, and refused


class Imported(NamedTuple):
    added: int
    revised: int
    unchanged: int
    notices: list[str]

    def __str__(self) -> str:
        return f"Added: {self.added:,}. Revised: {self.revised:,}. Unchanged: {self.unchanged:,}."


@transaction.atomic
def import_judgments(
    corpus: Corpus,
    file: InputFile,
    scale: str = "",
    criterion: str = "",
    first_segment: int | None = None,
) -> Imported:
    """Into the corpus's campaign `imported`. `criterion` replaces the name that the file gives."""
    reading = Reading(corpus.source_language, corpus.target_language)
    kind, ratings = read_ratings(file, reading)
    if not ratings:
        raise file.error(" ".join(["it has no judgments of this corpus.", *reading.notices]))
    campaign, _ = Campaign.objects.select_for_update().get_or_create(
        corpus=corpus, name=Campaign.State.IMPORTED, state=Campaign.State.IMPORTED
    )
    for rating in ratings:
        rating.criterion = criterion.strip().lower() or rating.criterion
    criteria = _criteria(campaign, file, ratings, parse_scale(scale) if scale else None)
    locator, submissions = Locator(corpus), _Submissions(corpus, file)
    located = [
        intake.Located(
            rating, criteria[rating.criterion], one, number, locator.document_numbers[number - 1]
        )
        for rating, number in zip(
            ratings, locator.numbers(file, kind, ratings, first_segment), strict=True
        )
        for one in submissions.of(rating)
    ]
    counts = intake.store(campaign, located)
    record(
        "Imported judgments into", corpus, f"{counts['added']:,} new, {counts['revised']:,} revised"
    )
    return Imported(counts["added"], counts["revised"], counts["unchanged"], list(reading.notices))


def _criteria(
    campaign: Campaign,
    file: InputFile,
    ratings: Sequence[Rating],
    scale: tuple[float, float] | None,
) -> dict[str, Criterion]:
    by_name: dict[str, list[Rating]] = {}
    for rating in ratings:
        if not rating.criterion:
            raise file.error("it names no criterion. Give one, such as adequacy.", rating.line)
        by_name.setdefault(rating.criterion, []).append(rating)
    criteria = {}
    for name, mine in by_name.items():
        check_fields(Criterion, name=name)
        protocol = _protocol(campaign, name, mine, scale)
        stored = campaign.criteria.filter(name=name).first()
        same = stored if stored and stored.protocol == protocol else None
        criteria[name] = same or services.add_criterion(campaign, protocol)
        for rating in mine:
            _check_score(file, protocol, rating)
    return criteria


def _protocol(
    campaign: Campaign, name: str, ratings: list[Rating], scale: tuple[float, float] | None
) -> Protocol:
    """As this corpus knows the criterion; else the built-in, on a scale that fits the scores."""
    known = Criterion.objects.filter(campaign__corpus=campaign.corpus_id, name=name).first()
    unscored = ratings[0].score is None
    base = known.protocol if known else BUILT_IN.get("mqm" if unscored else name, Protocol(name))
    if base.widget == "pair":
        raise InputError("Preferences cannot be imported. Name the criterion otherwise.")
    scores = [rating.score for rating in ratings if rating.score is not None]
    choices = [scale] if scale else [(base.low, base.high), *([] if known else _USUAL_SCALES)]
    fitting = (
        c
        for c in choices
        if sum(c[0] <= score <= c[1] for score in scores) >= _FITS * len(scores) - 1
    )
    low, high = next(fitting, choices[0])
    return replace(
        base, name=name, low=low, high=high, whole_documents=bool(known) and base.whole_documents
    )


def _check_score(file: InputFile, protocol: Protocol, rating: Rating) -> None:
    try:
        rating.score = protocol.penalty(rating.spans) if rating.score is None else rating.score
    except InputError as error:
        raise file.error(str(error), rating.line) from error
    if not protocol.low <= rating.score <= protocol.high:
        scale = f"{protocol.low:g}-{protocol.high:g}"
        cause = f"the score {rating.score:g} is outside {protocol.name}'s scale, {scale}"
        raise file.error(
            f"{cause}. If the scale is another, give it, as with --scale.", rating.line
        )


class _Submissions:
    def __init__(self, corpus: Corpus, file: InputFile) -> None:
        self.corpus, self.file = corpus, file
        self.known: dict[str, int] = {}
        for one in systems.submissions_of(corpus):
            self.known |= {str(one.version): one.pk, one.version.system.name: one.pk}

    def of(self, rating: Rating) -> list[int]:
        """Appraise joins with + the systems that gave the same text."""
        names = [rating.system] if rating.system in self.known else rating.system.split("+")
        for name in names:
            if name not in self.known:
                self.known[name] = self._from_reference(name, rating.line)
        return [self.known[name] for name in names]

    def _from_reference(self, name: str, line: int) -> int:
        """WMT has references judged among the systems, as refA or HUMAN-B."""
        letter = mqm.reference_letter(name)
        references = list(self.corpus.references.all()) if letter is not None else []
        fitting = [one for one in references if one.name == letter] if letter else references
        if len(fitting) != 1:
            known = ", ".join(name for name in list(self.known)[:40] if "@" in name) or "none"
            raise self.file.error(
                f"{name!r} has not been submitted on {self.corpus}. There are: {known}.", line
            )
        writer = systems.SubmissionWriter(
            self.corpus, systems.ensure_version(self.corpus.project, name, is_human=True)
        )
        for batch in in_batches(
            fitting[0].texts.order_by("number").values_list("number", "text").iterator()
        ):
            writer.write([pair for _, pair in batch])
        queue_scoring(self.corpus, [submission := writer.finish()])
        return submission.pk
