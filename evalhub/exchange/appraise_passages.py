"""Appraise's items that are numbered within a passage or a batch, and not within the corpus."""

import re
from collections.abc import Iterator
from itertools import groupby

from evalhub.exchange.locating import Locator, whole_number
from evalhub.exchange.naming import Versions
from evalhub.formats.ratings.records import Rating

_RANGE = re.compile(r"(.+)#([0-9]{1,9})-([0-9]{1,9})")


class Passages:
    """`doc#11-20` is those segments of a document, and its items count from `first`.

    `doc#SYSTEM` is a document among others in a judge's batch, through which the items count.
    """

    def __init__(self, locator: Locator, versions: Versions, first: int) -> None:
        self.locator = locator
        self.versions = versions
        self.first = first
        self.file = locator.file
        self.corpus = locator.corpus

    def is_in_one(self, rating: Rating) -> bool:
        if self.locator.size_of(rating.document):
            return False  # the corpus has the passage as a document of its own
        return bool(_RANGE.fullmatch(rating.document) or _system_in_document(rating))

    def renumbered(self, ratings: list[Rating]) -> list[Rating]:
        """Each with its document's own name, and its place there counted from `first`."""
        kept: list[Rating] = []
        batched: dict[tuple[str, ...], list[Rating]] = {}
        for rating in ratings:
            if not self.is_in_one(rating):
                kept.append(rating)
            elif passage := _RANGE.fullmatch(rating.document):
                kept.append(self._from_range(rating, passage))
            else:
                shown = rating.judge, rating.system, rating.document, rating.kind
                batched.setdefault(shown, []).append(rating)
        for own in batched.values():
            for run in _runs(own):
                kept += self._from_batch(run)
        if left_out := len(ratings) - len(kept):
            self.locator.reading.notice(
                self.file,
                f"{left_out:,} of its {len(ratings):,} ratings are left out. Their judge saw only "
                "a part of the document, and the file does not say which.",
            )
        return kept

    def _from_range(self, rating: Rating, passage: re.Match[str]) -> Rating:
        start = int(passage[2])
        end = int(passage[3])
        item = whole_number(rating.segment)
        self._size_of(passage[1], rating)
        if not (start and 0 <= item - self.first <= end - start):
            raise self.file.error(
                f"the passage {rating.document[:100]!r} has no item {rating.segment[:40]!r}, "
                f"counting from {self.first}. If its items count otherwise, say so, as with "
                "--first-segment.",
                rating.line,
            )
        rating.document = passage[1]
        rating.segment = str(start - 1 + item)
        return rating

    def _from_batch(self, run: list[Rating]) -> list[Rating]:
        """Only a run as long as its document shows which segment each item is."""
        document, _, system = run[0].document.rpartition("#")
        if len(run) != self._size_of(document, run[0]):
            return []
        for place, rating in enumerate(run, self.first):
            rating.document = document
            rating.segment = str(place)
            if not self.versions.has(rating.system):
                rating.system = system
        return run

    def _size_of(self, document: str, rating: Rating) -> int:
        if size := self.locator.size_of(document):
            return size
        cause = f"{self.corpus} has no document {document[:60]!r}."
        if not self.corpus.documents_marked:
            cause += " These items are found by their documents, so import the corpus with those."
        raise self.file.error(cause, rating.line)


def _system_in_document(rating: Rating) -> bool:
    """The system's column can have the test set's name before it, as in wmt23.ONLINE-A."""
    _, mark, system = rating.document.rpartition("#")
    return bool(mark) and f".{rating.system}".endswith(f".{system}")


def _runs(ratings: list[Rating]) -> Iterator[list[Rating]]:
    """Those whose items follow one another."""
    ordered = enumerate(sorted(ratings, key=lambda rating: whole_number(rating.segment)))
    for _, run in groupby(ordered, lambda pair: whole_number(pair[1].segment) - pair[0]):
        yield [rating for _, rating in run]
