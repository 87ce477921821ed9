"""Finds the segment that each imported rating is about."""

import re
from collections.abc import Callable, Sequence

from evalhub.corpora.models import Corpus
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import Rating

Way = Callable[[Rating], int | None]


class Locator:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        names = dict(corpus.documents.values_list("number", "name"))
        rows = list(
            corpus.segments.order_by("number").values_list(
                "number", "key", "document_number", "place"
            )
        )
        self.document_numbers = [document for _, _, document, _ in rows]
        self.names = [names[document] for document in self.document_numbers]
        self.by_key = {(names[document], key): number for number, key, document, _ in rows}
        self.by_key |= {("", key): number for number, key, _, _ in rows}
        self.by_place = {(names[document], place): number for number, _, document, place in rows}

    def numbers(
        self, file: InputFile, kind: str, ratings: Sequence[Rating], first: int | None
    ) -> list[int]:
        """By the first way of reading the file's segment ids that fits every rating."""
        attempts = [[way(rating) for rating in ratings] for way in self._ways(kind, ratings, first)]
        numbers = min(attempts, key=lambda found: found.count(None))
        if None in numbers:
            rating = ratings[numbers.index(None)]
            where = f" in the document {rating.document!r}" if rating.document else ""
            size = f"Its {self.corpus.segment_count} segments are numbered from 1."
            raise file.error(
                f"{self.corpus} has no segment {rating.segment[:40]!r}{where}. {size}", rating.line
            )
        return [number for number in numbers if number]

    def _ways(self, kind: str, ratings: Sequence[Rating], first: int | None) -> list[Way]:
        def by_key(rating: Rating) -> int | None:
            return self.by_key.get((rating.document, rating.segment))

        if kind == "mqm":
            return [by_key]
        if first is not None:
            return [self._by_line(first)]
        if kind == "table":
            return [self._by_line(1), by_key]
        # WMT24 counts from 0, which is its canary line; older exports count from 1.
        canary = self.corpus.segments.filter(number=1, text__startswith="CANARY").exists()
        starts = [0, 1] if canary or any(rating.segment == "0" for rating in ratings) else [1, 0]
        if not (self.corpus.documents_marked and ratings[0].document):
            return [self._by_line(starts[0])]
        return [way(start) for way in (self._by_line, self._by_place) for start in starts]

    def _by_line(self, first: int) -> Way:
        def find(rating: Rating) -> int | None:
            index = _whole(rating.segment) - first
            if not 0 <= index < len(self.names):
                return None
            checked = self.corpus.documents_marked and rating.document
            return None if checked and self.names[index] != rating.document else index + 1

        return find

    def _by_place(self, first: int) -> Way:
        return lambda rating: self.by_place.get((rating.document, _whole(rating.segment) - first))


def _whole(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,12})([.,]0+)?", text)
    return int(found[1]) if found else -1
