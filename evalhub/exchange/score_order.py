"""Finds the segments of scores that a metric's tool wrote in the corpus's order."""

from collections.abc import Iterator
from typing import NamedTuple

from evalhub.core.bulk import spans
from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus
from evalhub.formats.files import InputFile
from evalhub.formats.matching import as_typed
from evalhub.formats.ratings.records import Rating
from evalhub.systems.models import Submission
from scoring import InputError


class _Stored(NamedTuple):
    number: int
    source: str
    translation: str


class Cursor:
    """Goes through one version's segments in step with its scores, of which there are `count`."""

    def __init__(self, corpus: Corpus, file: InputFile, submission: Submission, count: int) -> None:
        self.corpus = corpus
        self.file = file
        self.submission = submission
        self.count = count
        self._number = 0
        self._stored = self._texts()

    def segment_of(self, score: Rating) -> int:
        """Rows may be missing only where their numbers or their texts show which."""
        size = self.corpus.segment_count
        if score.segment:
            return self._counted_from_0(score)
        if self.count > size or (self.count < size and score.translation is None):
            raise self._wrong_length()
        if score.translation is None:
            self._number += 1
        elif self.count == size:
            self._number = self._checked_next(score)
        else:
            self._number = self._next_with_its_texts(score)
        return self._number

    def _counted_from_0(self, score: Rating) -> int:
        if (number := int(score.segment) + 1) > self.corpus.segment_count:
            raise self.file.error(
                f"its segments count from 0, so {score.segment} is past the "
                f"{self.corpus.segment_count:,} that {self.corpus} has.",
                score.line,
            )
        return number

    def _wrong_length(self) -> InputError:
        return self.file.error(
            f"it has {self.count:,} scores for {self.submission.version}, but {self.corpus} has "
            f"{self.corpus.segment_count:,} segments. It needs one for each, or None for a gap, "
            "and none for the whole system."
        )

    def _checked_next(self, score: Rating) -> int:
        stored = self._after(self._number)
        if stored and not _is_same(score.translation or "", stored.translation):
            contrast = f"segment {stored.number} is {stored.translation[:60]!r}"
            raise self._of_another_text(score, contrast)
        return self._number + 1

    def _next_with_its_texts(self, score: Rating) -> int:
        while stored := self._after(self._number):
            if stored.source and score.source and not _is_same(score.source, stored.source):
                continue
            if _is_same(score.translation or "", stored.translation):
                return stored.number
        contrast = f"no later segment than {self._number} has that translation and source"
        raise self._of_another_text(score, contrast)

    def _after(self, number: int) -> _Stored | None:
        """The next that has not been looked at."""
        return next((one for one in self._stored if one.number > number), None)

    def _of_another_text(self, score: Rating, contrast: str) -> InputError:
        return self.file.error(
            f"it scores {(score.translation or '')[:60]!r}, but in {self.submission.version} "
            f"{contrast}. Is that the version that was scored, and in the corpus's order?",
            score.line,
        )

    def _texts(self) -> Iterator[_Stored]:
        for numbers in spans(self.corpus.segment_count):
            sources = texts_at(self.corpus.segments.all(), numbers)
            translations = texts_at(self.submission.texts.all(), numbers)
            yield from map(_Stored, numbers, sources, translations)


def _is_same(one: str, other: str) -> bool:
    """Stricter than for judgments: versions that differ in a digit or a comma score differently."""
    return one == other or as_typed(one) == as_typed(other)
