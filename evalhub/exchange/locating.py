"""Finds the segment that each imported rating is about."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import document_numbers, members_of
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import Rating, Ratings
from scoring.arrays import Array

Way = Callable[[Rating], int]
"""A segment's number, or 0 if there is none."""
_WHOLE = re.compile(r"([0-9]{1,12})([.,]0+)?")


class Locator:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def document_numbers(self) -> Array:
        return document_numbers(self.corpus)

    @cached_property
    def _names(self) -> dict[int, str]:
        return dict(self.corpus.documents.values_list("number", "name"))

    @cached_property
    def _keys(self) -> dict[tuple[str, str], int]:
        rows = self.corpus.segments.exclude(key="").order_by("number")
        return {
            (name, key): number
            for number, key, document in rows.values_list("number", "key", "document_number")
            for name in ("", self._names[document])
        }

    @cached_property
    def _members(self) -> dict[str, Array]:
        """The numbers of each document's segments."""
        return dict(zip(self._names.values(), members_of(self.document_numbers), strict=True))

    def numbers(self, file: InputFile, kind: str, ratings: Ratings, first: int | None) -> Array:
        """By the first way of reading the file's segment ids that fits every rating."""
        attempts = []
        for way in self._ways(kind, ratings, first):
            attempts.append(np.fromiter(map(way, ratings), np.int32))
            if attempts[-1].all():
                return attempts[-1]
        best = max(attempts, key=np.count_nonzero)
        rating = next(one for one, number in zip(ratings, best, strict=True) if not number)
        where = f" in the document {rating.document!r}" if rating.document else ""
        size = f"Its {self.corpus.segment_count} segments are numbered from 1."
        raise file.error(
            f"{self.corpus} has no segment {rating.segment[:40]!r}{where}. {size}", rating.line
        )

    def _ways(self, kind: str, ratings: Ratings, first: int | None) -> list[Way]:
        if kind == "mqm":
            return [self._by_key]
        if first is not None:
            return [self._by_line(first)]
        if kind == "table":
            return [self._by_line(1), self._by_key]
        # WMT24 counts from 0, which is its canary line; older exports count from 1.
        canary = self.corpus.segments.filter(number=1, text__startswith="CANARY").exists()
        starts = [0, 1] if canary or any(rating.segment == "0" for rating in ratings) else [1, 0]
        if not (self.corpus.documents_marked and next(iter(ratings)).document):
            return [self._by_line(starts[0])]
        return [way(start) for way in (self._by_line, self._by_place) for start in starts]

    def _by_key(self, rating: Rating) -> int:
        return self._keys.get((rating.document, rating.segment), 0)

    def _by_line(self, first: int) -> Way:
        size, marked = self.corpus.segment_count, self.corpus.documents_marked

        def find(rating: Rating) -> int:
            if not 0 <= (index := _whole(rating.segment) - first) < size:
                return 0
            checked = marked and rating.document
            if checked and self._names[self.document_numbers[index]] != rating.document:
                return 0
            return index + 1

        return find

    def _by_place(self, first: int) -> Way:
        def find(rating: Rating) -> int:
            members, place = self._members.get(rating.document, ()), _whole(rating.segment) - first
            return int(members[place]) if 0 <= place < len(members) else 0

        return find


def _whole(text: str) -> int:
    found = _WHOLE.fullmatch(text)
    return int(found[1]) if found else -1
