"""Imports judgments that were made elsewhere."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import in_batches
from evalhub.corpora.models import Corpus
from evalhub.exchange.locating import Locator
from evalhub.formats import limits, mqm
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import Rating, Ratings, read_ratings
from evalhub.formats.records import Reading
from evalhub.judging import intake, services
from evalhub.judging.models import Campaign, Criterion
from evalhub.judging.protocols import BUILT_IN, Protocol, parse_scale
from evalhub.scores.services import queue_scoring
from evalhub.systems import services as systems
from scoring import InputError
from scoring.arrays import Array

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
    kind, found = read_ratings(file, reading)
    if not (ratings := Ratings(_named(file, found, criterion.strip().lower()))):
        raise file.error(" ".join(["it has no judgments of this corpus.", *reading.notices]))
    campaign, _ = Campaign.objects.select_for_update().get_or_create(
        corpus=corpus, name=Campaign.State.IMPORTED, state=Campaign.State.IMPORTED
    )
    criteria = _criteria(campaign, ratings, parse_scale(scale) if scale else None)
    locator = Locator(corpus)
    numbers = locator.numbers(file, kind, ratings, first_segment)
    located = _located(file, zip(ratings, map(int, numbers), strict=True), criteria, locator)
    added, revised, unchanged = intake.store(campaign, located, PurePath(file.name).name)
    record("Imported judgments into", corpus, f"{added:,} new, {revised:,} revised")
    return Imported(added, revised, unchanged, list(reading.notices))


def _named(file: InputFile, ratings: Iterable[Rating], criterion: str) -> Iterator[Rating]:
    for rating in ratings:
        rating.criterion = criterion or rating.criterion
        if not rating.criterion:
            raise file.error("it names no criterion. Give one, such as adequacy.", rating.line)
        yield rating


def _located(
    file: InputFile,
    numbered: Iterable[tuple[Rating, int]],
    criteria: dict[str, Criterion],
    locator: Locator,
) -> Iterator[intake.Located]:
    submissions = _Submissions(locator.corpus, file)
    for rating, number in numbered:
        criterion, document = criteria[rating.criterion], int(locator.document_numbers[number - 1])
        _check_score(file, criterion.protocol, rating)
        for submission in submissions.of(rating):
            yield intake.Located(rating, criterion, submission, number, document)


def _criteria(
    campaign: Campaign, ratings: Ratings, scale: tuple[float, float] | None
) -> dict[str, Criterion]:
    scores: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for rating in ratings:
        scores[rating.criterion].extend([] if rating.score is None else [rating.score])
        if len(scores) > limits.CRITERIA:
            raise InputError(f"The file passes the limit of {limits.CRITERIA} criteria.")
    criteria = {}
    for name, mine in scores.items():
        check_fields(Criterion, name=name)
        protocol = _protocol(campaign, name, np.asarray(mine), scale)
        stored = campaign.criteria.filter(name=name).first()
        same = stored if stored and stored.protocol == protocol else None
        criteria[name] = same or services.add_criterion(campaign, protocol)
    return criteria


def _protocol(
    campaign: Campaign, name: str, scores: Array, scale: tuple[float, float] | None
) -> Protocol:
    """As this corpus knows the criterion; else the built-in, on a scale that fits the scores."""
    known = Criterion.objects.filter(campaign__corpus=campaign.corpus_id, name=name).first()
    built_in = BUILT_IN.get(name if len(scores) else "mqm", Protocol(name))
    base = known.protocol if known else built_in
    if base.widget == "pair":
        raise InputError("Preferences cannot be imported. Name the criterion otherwise.")
    choices = [scale] if scale else [(base.low, base.high), *([] if known else _USUAL_SCALES)]
    enough = _FITS * len(scores) - 1
    fitting = (c for c in choices if ((c[0] <= scores) & (scores <= c[1])).sum() >= enough)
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
