"""Finds the segment that each imported rating is about."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_segments, document_numbers, members_of
from evalhub.exchange.judged_texts import have_their_sources
from evalhub.formats import matching
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating, SpooledRatings
from evalhub.formats.records import Reading
from scoring import InputError
from scoring.arrays import Array

_WHOLE = re.compile(r"([0-9]{1,12})([.,]0+)?")
BY_SOURCE = "matched by their source texts"


class Way(NamedTuple):
    """One reading of a file's `segment`."""

    numbering: str
    words: str
    find: Callable[[Rating], int]
    """A segment's number, or 0 if there is none."""


class Placed(NamedTuple):
    numbers: Array
    """For each rating."""
    words: str


class Locator:
    def __init__(self, corpus: Corpus, file: InputFile, reading: Reading) -> None:
        self.corpus = corpus
        self.file = file
        self.reading = reading

    @cached_property
    def document_numbers(self) -> Array:
        return document_numbers(self.corpus)

    @cached_property
    def document_starts(self) -> Array:
        """The first segment of each document."""
        return np.unique(self.document_numbers, return_index=True)[1] + 1

    @cached_property
    def _names(self) -> dict[int, str]:
        rows = self.corpus.documents.values_list("number", "name")
        return {number: name.casefold() for number, name in rows}

    @cached_property
    def _members(self) -> dict[str, Array]:
        """The numbers of each document's segments. A name that two domains have finds neither."""
        uses = Counter(self._names.values())
        members = zip(self._names.values(), members_of(self.document_numbers), strict=True)
        return {name: numbers for name, numbers in members if uses[name] == 1}

    @cached_property
    def _keys(self) -> dict[tuple[str, str], int]:
        """By document and id, and by id alone. An id that several segments have finds none."""
        rows = self.corpus.segments.exclude(key="").values_list("number", "key", "document_number")
        found: dict[tuple[str, str], int] = {}
        for number, key, document in rows.iterator():
            for place in (("", key), (self._names[document], key)):
                found[place] = 0 if place in found else number
        return found

    def size_of(self, document: str) -> int:
        """0 if the corpus marks no document of that name."""
        if not self.corpus.documents_marked:
            return 0
        return len(self._members.get(document.casefold(), ()))

    def place(
        self, kind: str, ratings: SpooledRatings, numbering: str, first: int | None
    ) -> Placed:
        """`kind` is the file's format. `numbering` and `first` are what the user has said."""
        if kind == "export":
            return self._first_fitting([self._by_line(1)], ratings)
        if kind == "mqm":
            return self._place_annotations(ratings)
        has_documents = bool(next(iter(ratings)).document)
        if kind == "appraise":
            starts = self._appraise_starts(ratings) if first is None else [first]
            ways = self._ways(numbering, starts, has_documents)
            return self._first_fitting(
                [x for x in ways if numbering or x.numbering != "id"], ratings
            )
        if numbering == "id" or first is None:
            ways = self._ways(numbering, [1], has_documents)
        else:
            ways = [x for x in self._ways(numbering, [first], has_documents) if x.numbering != "id"]
        placed = self._only_fitting(ways, ratings)
        if has_documents and not self.corpus.documents_marked and not numbering:
            self._refuse_restarts(ratings, placed.numbers)
        return placed

    def _ways(self, numbering: str, starts: list[int], has_documents: bool) -> list[Way]:
        ways = [self._by_line(start) for start in starts]
        if has_documents and self.corpus.documents_marked:
            ways += [self._by_place(start) for start in starts]
        elif numbering == "document":
            raise self.file.error(f"both it and {self.corpus} must name documents for that.")
        ways.append(self._by_key())
        return [way for way in ways if numbering in ("", way.numbering)]

    def _appraise_starts(self, ratings: SpooledRatings) -> list[int]:
        """WMT24 counts from 0, which is its canary line; older exports count from 1."""
        canary = self.corpus.segments.filter(number=1, text__startswith="CANARY").exists()
        starts = [0, 1] if canary or any(rating.segment == "0" for rating in ratings) else [1, 0]
        if self.corpus.documents_marked and next(iter(ratings)).document:
            return starts
        advice = "Check that in the preview; --first-segment says otherwise."
        self.reading.notice(self.file, f"its items are taken to count from {starts[0]}. {advice}")
        return starts[:1]

    def _numbers(self, way: Way, ratings: SpooledRatings) -> Iterator[int]:
        for rating in ratings:
            if rating.segment:
                yield way.find(rating)
            else:
                yield self._members.get(rating.document.casefold(), [0])[0]

    def _fit(self, way: Way, ratings: SpooledRatings) -> Placed | None:
        """None unless it finds every rating's segment."""
        numbers = np.fromiter(takewhile(bool, self._numbers(way, ratings)), np.int32)
        return Placed(numbers, way.words) if len(numbers) == len(ratings) else None

    def _first_fitting(self, ways: list[Way], ratings: SpooledRatings) -> Placed:
        for way in ways:
            if placed := self._fit(way, ratings):
                return placed
        raise self._misfit(ways, ratings)

    def _only_fitting(self, ways: list[Way], ratings: SpooledRatings) -> Placed:
        """Two readings that fit, and lead to different segments, are for the user to settle."""
        found: tuple[Way, Placed] | None = None
        for way in ways:
            if found and way.numbering == "id" and not self._has_ids_like_numbers():
                continue
            if not (placed := self._fit(way, ratings)):
                continue
            if found and (placed.numbers != found[1].numbers).any():
                raise self.file.error(
                    f"its segments could be {found[0].words} or {way.words}, and those "
                    f"are different texts. Say which, as with --numbering {found[0].numbering} or "
                    f"--numbering {way.numbering}."
                )
            found = found or (way, placed)
        if not found:
            raise self._misfit(ways, ratings)
        return found[1]

    def _has_ids_like_numbers(self) -> bool:
        """Whether a segment's id could be taken for the number of another."""
        numeric = self.corpus.segments.exclude(key="").filter(key__regex=r"^[0-9]+$")
        return numeric.exclude(key=Cast("number", TextField())).exists()

    def _misfit(self, ways: list[Way], ratings: SpooledRatings) -> InputError:
        """Names the first row that the best reading cannot place."""
        attempts = (np.fromiter(self._numbers(way, ratings), np.int32) for way in ways)
        best = max(attempts, key=np.count_nonzero)
        rating = next(one for one, number in zip(ratings, best, strict=True) if not number)
        document = rating.document if self.corpus.documents_marked or not rating.segment else ""
        if document and document.casefold() not in self._names.values():
            cause = f"{self.corpus} has no document {document[:60]!r}."
            if rating.segment:
                cause += (
                    " If the segments are numbered through the corpus, leave the documents out, "
                    "as with --column ignore=HEADING."
                )
            return self.file.error(cause, rating.line)
        where = f" in the document {document!r}" if document else ""
        advice = f"Its {self.corpus.segment_count} segments are numbered from 1."
        if document and document.casefold() in self._members:
            members = self._members[document.casefold()]
            advice = f"That has {len(members)}, from the corpus's segment {members[0]}."
        if whole_number(rating.segment) == 0:
            advice += " If the file counts from 0, say so, as with --first-segment 0."
        cause = f"{self.corpus} has no segment {rating.segment[:40]!r}{where}."
        return self.file.error(f"{cause} {advice}", rating.line)

    def _refuse_restarts(self, ratings: SpooledRatings, numbers: Array) -> None:
        """Without the corpus's documents, numbers that start again in each lead nowhere."""
        owners = np.zeros(self.corpus.segment_count + 1, np.int64)
        for rating, number in zip(ratings, numbers, strict=True):
            owner = hash(rating.document.casefold())
            if owner and owners[number] not in (0, owner):
                raise self.file.error(
                    f"two documents each have a segment {rating.segment[:40]}, but {self.corpus} "
                    "marks no documents. Number the segments through the corpus, or import the "
                    "corpus with its documents.",
                    rating.line,
                )
            owners[number] = owner or owners[number]
        cause = f"{self.corpus} marks no documents, so the file's cannot be checked."
        self.reading.notice(self.file, cause)

    def _place_annotations(self, ratings: SpooledRatings) -> Placed:
        """By their ids if the corpus has them, and else as a file of translations is matched."""
        placed = self._fit(self._by_key(), ratings) if self.corpus.documents_marked else None
        # A corpus can have its ids from globalSegId, and those are other segments' docSegId.
        if placed and have_their_sources(self.corpus, zip(ratings, placed.numbers, strict=True)):
            return placed
        firsts: dict[tuple[str, str], tuple[str, int]] = {}
        for rating in ratings:
            firsts.setdefault((rating.document, rating.segment), (rating.source, rating.line))
        documents = {name: at for at, name in enumerate(dict.fromkeys(x for x, _ in firsts))}
        places = sorted(firsts, key=lambda place: (documents[place[0]], place[1].zfill(20)))
        lines = matching.TextSpool()
        for place in places:
            lines.add("", firsts[place][1])
        offered = matching.Index(matching.Anchor(x, name, firsts[name, x][0]) for name, x in places)
        wanted = as_segments(self.corpus).index
        strange = np.flatnonzero(~np.isin(offered.source, wanted.source) & (offered.source != 0))
        if self.corpus.has_source and len(strange):
            source, line = firsts[places[int(strange[0])]]
            raise self.file.error(
                f"no segment of {self.corpus} has its source, {source[:60]!r}.", line
            )
        rows = matching.Matcher(self.file, offered, lines, wanted, partial=True).rows()
        found = zip(*np.unique(rows, return_index=True), strict=True)
        number_of = {places[row]: at + 1 for row, at in found if row != matching.ABSENT}
        way = Way("", BY_SOURCE, lambda one: number_of.get((one.document, one.segment), 0))
        return self._first_fitting([way], ratings)

    def _by_key(self) -> Way:
        def find(rating: Rating) -> int:
            document = rating.document.casefold() if self.corpus.documents_marked else ""
            exact = self._keys.get((document, rating.segment), 0)
            return exact or self._keys.get((document, rating.segment.removesuffix(".0")), 0)

        return Way("id", "named by the corpus's ids", find)

    def _by_line(self, first: int) -> Way:
        size = self.corpus.segment_count
        marked = self.corpus.documents_marked

        def find(rating: Rating) -> int:
            if not 0 <= (index := whole_number(rating.segment) - first) < size:
                return 0
            checked = marked and rating.document
            if checked and self._names[self.document_numbers[index]] != rating.document.casefold():
                return 0
            return index + 1

        return Way("corpus", f"numbered from {first} through the corpus", find)

    def _by_place(self, first: int) -> Way:
        def find(rating: Rating) -> int:
            members = self._members.get(rating.document.casefold(), ())
            place = whole_number(rating.segment) - first
            return int(members[place]) if 0 <= place < len(members) else 0

        return Way("document", f"numbered from {first} within each document", find)


def whole_number(text: str) -> int:
    """-1 if it is none."""
    found = _WHOLE.fullmatch(text)
    return int(found[1]) if found else -1
