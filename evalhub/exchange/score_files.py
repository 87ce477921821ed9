"""A file of a metric's scores, as a number for each segment of each version that it names."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

import numpy as np

from evalhub.corpora.models import Corpus
from evalhub.exchange.locating import Locator
from evalhub.exchange.naming import Versions
from evalhub.exchange.score_order import Cursor
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import read_scores
from evalhub.formats.ratings.records import Rating, SpooledRatings
from evalhub.formats.records import Reading
from evalhub.systems.models import Submission
from scoring import InputError
from scoring.arrays import Array

_NAMES_LISTED = 20


def scores_by_version(
    corpus: Corpus,
    file: InputFile,
    reading: Reading,
    versions: Versions,
    numbering: str,
    first: int | None,
) -> dict[Submission, Array]:
    """NaN stands for a segment with no score."""
    layout, found = read_scores(file, reading, corpus.segment_count)
    systems = _Systems(file, layout, versions)
    scores = SpooledRatings(systems.noting(found))
    submissions = systems.submissions(reading)
    if layout == "table":
        numbered = _as_numbered(Locator(corpus, file, reading), scores, numbering, first)
    else:
        numbered = _in_order(corpus, file, scores, submissions, systems.rows)
    if layout == "metricx":
        reading.notice(file, "it is read as MetricX's output, in which lower is better.")
    return _tables(corpus, file, submissions, numbered)


def _as_numbered(
    locator: Locator, scores: SpooledRatings, numbering: str, first: int | None
) -> Iterator[tuple[Rating, int]]:
    placed = locator.place("table", scores, numbering, first)
    for score, number in zip(scores, map(int, placed.numbers), strict=True):
        if not score.segment:
            raise locator.file.error("it has no segment.", score.line)
        yield score, number


def _in_order(
    corpus: Corpus,
    file: InputFile,
    scores: SpooledRatings,
    submissions: dict[str, Submission],
    counts: Counter[str],
) -> Iterator[tuple[Rating, int]]:
    cursors = {name: Cursor(corpus, file, one, counts[name]) for name, one in submissions.items()}
    for score in scores:
        if cursor := cursors.get(score.system):
            yield score, cursor.segment_of(score)


def _tables(
    corpus: Corpus,
    file: InputFile,
    submissions: dict[str, Submission],
    numbered: Iterable[tuple[Rating, int]],
) -> dict[Submission, Array]:
    tables: dict[Submission, array[float]] = defaultdict(
        lambda: array("d", [math.nan]) * corpus.segment_count
    )
    values_of = {name: tables[submission] for name, submission in submissions.items()}
    for score, number in numbered:
        if (values := values_of.get(score.system)) is None:
            continue
        if not math.isnan(values[number - 1]):
            version = submissions[score.system].version
            raise file.error(f"{version} has a second score for segment {number}.", score.line)
        if score.score is not None:
            values[number - 1] = score.score
    return {submission: np.asarray(values) for submission, values in tables.items()}


class _Systems:
    """The names in a file of scores, and the versions that they stand for."""

    def __init__(self, file: InputFile, layout: str, versions: Versions) -> None:
        self.file = file
        self.layout = layout
        self.versions = versions
        self.rows: Counter[str] = Counter()
        self.first_lines: dict[str, int] = {}
        """Of the names that have a score."""

    def noting(self, scores: Iterable[Rating]) -> Iterator[Rating]:
        for score in scores:
            self.rows[score.system] += 1
            if score.score is not None and score.system not in self.first_lines:
                self.first_lines[score.system] = score.line
            yield score

    def submissions(self, reading: Reading) -> dict[str, Submission]:
        """For the names that the corpus has. At least one must be."""
        if not self.first_lines:
            raise self.file.error("it has no scores.")
        known = {name: self._as_known(name) for name in self.first_lines}
        lacking = [name for name, own in known.items() if own is None]
        if len(lacking) == len(known):
            raise self._none_fits(lacking[0])
        if lacking:
            cause = f"these have not been submitted on {self.versions.corpus}, and are left out"
            reading.notice(self.file, f"{cause}: {_listed(lacking)}.")
        if empty := [x for x in self.rows if x not in known and self.versions.has(x)]:
            reading.notice(self.file, f"these have no scores, and are left out: {_listed(empty)}.")
        found = {
            name: self.versions.scored(own, self.first_lines[name])
            for name, own in known.items()
            if own is not None
        }
        self.versions.check_all_chosen_are_used()
        return found

    def _as_known(self, name: str) -> str | None:
        """Its name on the corpus. The empty name is that of the version which the user chose."""
        spellings = [name]
        if self.layout == "comet":  # it names the files that it scored
            path = PureWindowsPath(name)  # which takes either slash
            spellings += [path.name, path.stem]
        if known := next(filter(self.versions.has, spellings), None):
            return known
        is_only_one = self.layout != "table" and len(self.first_lines) == 1
        return "" if not name or (is_only_one and self.versions.chosen) else None

    def _none_fits(self, name: str) -> InputError:
        cause = self.versions.not_submitted(name)
        if self.layout != "table" and len(self.first_lines) == 1:
            cause += " If it is one of those, say which, as with --version."
        return self.file.error(cause, self.first_lines[name])


def _listed(names: list[str]) -> str:
    shown = ", ".join(name[:200] for name in names[:_NAMES_LISTED])
    more = len(names) - _NAMES_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown
