"""Puts a file's translations in a corpus's order, by id, source or, failing those, position."""

import tempfile
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import NamedTuple

import numpy as np
import orjson

from evalhub.formats.files import InputFile
from evalhub.formats.records import Row
from scoring import InputError
from scoring.arrays import Array
from scoring.text.codes import Code, codes_of, with_codes

ABSENT = -1
_PUNCTUATION = list(zip("‘’“”„–—", '\'\'"""--', strict=True))


class Anchor(NamedTuple):
    """What a segment can be recognised by. `document` is empty unless the corpus marks them."""

    key: str
    document: str
    source: str


class Index:
    """Hashes of the anchors of many segments, in a few bytes each. 0 stands for none."""

    def __init__(self, anchors: Iterable[Anchor | Row]) -> None:
        values = array("q")
        places = Counter[str]()
        for anchor in anchors:
            key = anchor.key.removesuffix(".0")  # 12.0 was once 12
            document = anchor.document
            places[document] += 1
            source = as_typed(anchor.source)
            digits = key.removeprefix("request-")  # as a language model's batches number them
            number = int(digits) if digits.isdecimal() and len(digits) < 18 else ABSENT
            values.extend((hash(key), hash(document), hash(source), number, places[document]))
        self.size = len(values) // 5
        self.key, self.document, self.source, self.number, self.place = (
            np.array(values).reshape(-1, 5).T
        )


class TextSpool:
    """Texts kept on disk until their order is known."""

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(1 << 24)  # noqa: SIM115
        self.ends = array("q", [0])
        self.lines = array("q")

    def add(self, text: str, line: int | None) -> None:
        data = text.encode()
        if text and (codes := codes_of(text)):
            data += b"\0" + orjson.dumps(list(map(tuple, codes)))  # no text has a NUL
        self.ends.append(self.ends[-1] + self.file.write(data))
        self.lines.append(line or 0)

    def texts(self, rows: Array) -> Iterator[str | None]:
        with self.file:
            for row in map(int, rows):
                yield None if row == ABSENT else self._text(row)

    def _text(self, row: int) -> str:
        self.file.seek(self.ends[row])
        text, _, codes = (
            self.file.read(self.ends[row + 1] - self.ends[row]).decode().partition("\0")
        )
        return with_codes(text, starmap(Code, orjson.loads(codes))) if codes else text


class Matcher:
    def __init__(
        self, file: InputFile, offered: Index, spool: TextSpool, wanted: Index, partial: bool
    ) -> None:
        """With `partial`, the file need not cover every segment."""
        self.file = file
        self.offered = offered
        self.spool = spool
        self.wanted = wanted
        self.partial = partial

    def rows(self) -> Array:
        """For each segment, the file's row. The first way of matching that fits throughout wins."""
        refusals = []
        for means, wanted, offered in self._ways():
            try:
                return self._checked(means, _paired(wanted, offered, reuse=means == "source"))
            except InputError as refusal:
                refusals.append(refusal)
        if refusals:
            raise refusals[0]
        return self._by_position()

    def _both(self, field: str) -> bool:
        return bool(getattr(self.wanted, field).any() and getattr(self.offered, field).any())

    def _on(self, *fields: str) -> tuple[Array, Array]:
        wanted, offered = (
            _joined(getattr(side, f) for f in fields) for side in (self.wanted, self.offered)
        )
        return wanted, offered

    def _ways(self) -> Iterator[tuple[str, Array, Array]]:
        for fields in (("document", "key"), ("key",)):
            if all(map(self._both, fields)) and _all_differ(self._on(*fields)[0]):
                yield "id", *self._on(*fields)
        if (
            not self.wanted.key.any()
            and self.offered.size
            and (self.offered.number != ABSENT).all()
        ):
            yield from self._by_numbers()
        for fields in (("document", "source"), ("key", "source"), ("source",)):
            if all(map(self._both, fields)):
                yield "source", *self._on(*fields)
        if self._both("document") and not (self._both("source") or self.offered.key.any()):
            yield "place in its document", *self._on("document", "place")

    def _by_numbers(self) -> Iterator[tuple[str, Array, Array]]:
        """A corpus without ids is numbered from 1, throughout or within each document."""
        numbers = self.offered.number
        documents = self._both("document")
        if _all_differ(numbers):
            from_zero = numbers.min() == 0 and len(numbers) == self.wanted.size
            wanted = [np.arange(1, self.wanted.size + 1)]
            offered = [numbers + 1 if from_zero else numbers]
            if documents:
                wanted.append(self.wanted.document)
                offered.append(self.offered.document)
            yield "number", _joined(wanted), _joined(offered)
        if documents:
            places = _joined([self.wanted.document, self.wanted.place])
            yield "number", places, _joined([self.offered.document, numbers])

    def _checked(self, means: str, rows: Array) -> Array:
        found = rows != ABSENT
        unused = np.setdiff1d(np.arange(self.offered.size), rows[found])
        if len(unused):
            raise self._error(
                f"its {means} fits no segment of the corpus, or is repeated.", unused[0]
            )
        theirs = self.offered.source[rows[found]]
        ours = self.wanted.source[found]
        if len(differing := np.flatnonzero((theirs != ours) & (theirs != 0) & (ours != 0))):
            segment = np.flatnonzero(found)[differing[0]]
            cause = f"by its {means} it is segment {segment + 1}, but its source is another."
            raise self._error(cause, rows[segment])
        if not (self.partial or found.all()):
            raise self.file.error(
                f"it covers {found.sum()} of the corpus's {len(rows)} segments. "
                f"The first that it lacks is segment {found.argmin() + 1}."
            )
        return rows

    def _by_position(self) -> Array:
        # Numbers that start again in each document say nothing to a corpus that marks none.
        if self.offered.key.any() and not (
            self.offered.document.any() and not self.wanted.document.any()
        ):
            raise self.file.error("its ids are not the corpus's, and it has no source to match by.")
        size = self.wanted.size
        filled = np.flatnonzero(np.diff(self.spool.ends))
        if self.offered.size >= size and not (filled >= size).any():
            return np.arange(size)
        if len(filled) == size:  # the empty rows were only spacing
            return filled
        raise self.file.error(
            f"it has {self.offered.size} rows, but the corpus has {size} segments."
        )

    def _error(self, cause: str, row: int) -> InputError:
        line = self.spool.lines[row]
        return self.file.error(cause if line else f"entry {row + 1}: {cause}", line)


def as_typed(text: str) -> str:
    """Without the differences that an editor or a spreadsheet makes by itself."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for typographic, typed in _PUNCTUATION:
            text = text.replace(typographic, typed)
    return " ".join(text.split())


def _joined(columns: Iterable[Array]) -> Array:
    first, *others = columns
    for column in others:
        first = first * np.int64(0x2545F4914F6CDD1D) + column
    return first


def _all_differ(values: Array) -> bool:
    return bool(np.diff(np.sort(values)).all())


def _paired(wanted: Array, offered: Array, reuse: bool) -> Array:
    """Repeats pair up in order. With `reuse`, the last also serves those left over, since a
    translation memory holds a repeated sentence once."""
    order = np.argsort(offered, kind="stable")
    own_order = np.argsort(wanted, kind="stable")
    first, stop = (np.searchsorted(offered[order], wanted, side) for side in ("left", "right"))
    repeats = np.empty(len(wanted), np.int64)
    repeats[own_order] = np.arange(len(wanted)) - np.searchsorted(
        wanted[own_order], wanted[own_order]
    )
    found = first + (0 if reuse else repeats) < stop
    rows = np.full(len(wanted), ABSENT)
    rows[found] = order[np.minimum(first + repeats, stop - 1)[found]]
    return rows
