"""Scores in the corpus's order: one a line, or after a system's name as in mt-metrics-eval."""

import csv
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from evalhub.formats import limits, xlsx
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile, limited
from evalhub.formats.ratings.cells import is_blank, is_number, score_or_gap
from evalhub.formats.ratings.columns import header_score, usual_role
from evalhub.formats.ratings.records import Rating
from scoring.arrays import Array

TEXT_FORMATS = ("text", "csv", "tsv", "jsonl")
# In this order, so that a decimal comma is not taken for a separator.
_SEPARATORS = "\t;|, "
_SUMMARY = re.compile(r"(system|corpus|mean|average|avg|overall|total|score)\b", re.IGNORECASE)


class _Layout(NamedTuple):
    separator: str
    has_names: bool


def read(file: InputFile, kind: str, size: int) -> Iterator[Rating] | None:
    """None if the file is no such list. `kind` is its format, and `size` the corpus's."""
    if not (layout := _layout_of(file, kind)):
        return None
    rows = limited(file, _rows(file, kind, layout.separator), limits.CORPUS_SEGMENTS)
    return _named_scores(file, rows) if layout.has_names else _bare_scores(file, rows, size)


def _layout_of(file: InputFile, kind: str) -> _Layout | None:
    if kind not in (*TEXT_FORMATS, "xlsx"):
        return None
    samples = {}
    for separator in "\t" if kind == "xlsx" else _SEPARATORS:
        filled = (cells for _, cells in _rows(file, kind, separator) if cells)
        samples[separator] = list(islice(filled, SAMPLE_ROWS))
    if any(_heads_a_table(cells) for sample in samples.values() for cells in sample):
        return None
    for separator, sample in samples.items():
        bare = list(filter(_is_bare, sample))
        names = {cells[0] for cells in sample if _is_named(cells)}
        named = [cells for cells in sample if cells[0] in names and len(cells) <= 2]
        # The others may be titles, or mistakes that reading will name.
        if bare and 2 * len(bare) >= len(sample):
            return None if _are_numbered(bare) else _Layout(separator, has_names=False)
        if named and 2 * len(named) >= len(sample):
            return _Layout(separator, has_names=True)
    return None


def _rows(file: InputFile, kind: str, separator: str) -> Iterator[Cells]:
    """Without the empty cells at their ends."""
    rows = xlsx.rows(file, header_score) if kind == "xlsx" else _split(file, separator)
    for line, cells in rows:
        stripped = [cell.strip() for cell in cells]
        while stripped and not stripped[-1]:
            stripped.pop()
        yield line, stripped


def _split(file: InputFile, separator: str) -> Iterator[Cells]:
    """Each line alone, so that a stray quotation mark cannot swallow the next."""
    for line, text in enumerate(file.lines(limits.LINE_CHARACTERS), 1):
        short = text[: limits.SEGMENT_CHARACTERS].replace("\r", "")
        yield line, next(csv.reader([short], delimiter=separator, skipinitialspace=True))


def _heads_a_table(cells: list[str]) -> bool:
    return {"segment", "score"} <= set(map(usual_role, cells))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_blank(cell)


def _is_bare(cells: list[str]) -> bool:
    return len(cells) == 1 and _is_value(cells[0])


def _is_named(cells: list[str]) -> bool:
    return len(cells) == 2 and not _is_value(cells[0]) and _is_value(cells[1])


def _are_numbered(bare: list[list[str]]) -> bool:
    """`1,70` and `2,85` are segments with their scores, and not decimal fractions."""
    found = [re.fullmatch(r"([0-9]+),[0-9]+", cells[0]) for cells in bare]
    numbers = [int(one[1]) for one in found if one]
    return len(numbers) == len(bare) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _named_scores(file: InputFile, rows: Iterator[Cells]) -> Iterator[Rating]:
    has_begun = False
    for line, cells in rows:
        has_begun = has_begun or _is_named(cells)
        if len(cells) == 1:  # its score is empty
            yield Rating.of_metric(cells[0], None, line)
        elif has_begun and len(cells) == 2:
            yield Rating.of_metric(cells[0], score_or_gap(file, cells[1], line), line)
        elif has_begun and cells:
            raise file.error("it must have a system and a score, as the other lines do.", line)


def _bare_scores(file: InputFile, rows: Iterator[Cells], size: int) -> Iterator[Rating]:
    """An empty line is a gap, unless the corpus has no segment left for it."""
    lines = array("i")
    scores = array("d")
    is_filled = bytearray()
    for line, cells in _without_captions(file, rows):
        score = score_or_gap(file, "".join(cells), line)
        lines.append(line)
        scores.append(math.nan if score is None else score)
        is_filled.append(bool(cells))
    for at in _segments_among(np.array(is_filled, bool), size):
        yield Rating.of_metric("", None if math.isnan(scores[at]) else scores[at], lines[at])


def _without_captions(file: InputFile, rows: Iterator[Cells]) -> Iterator[Cells]:
    """Titles above the scores are left out, and so is a line that gives the system's score."""
    has_begun = False
    for line, cells in rows:
        has_begun = has_begun or _is_bare(cells)
        if _is_bare(cells) or not cells:
            yield line, cells
        elif has_begun and not _SUMMARY.match(cells[0]):
            raise file.error(f"the score {' '.join(cells)[:40]!r} is not a number.", line)


def _segments_among(is_filled: Array, size: int) -> Iterable[int]:
    """Empty lines that are too many go from the end first, and then from the start."""
    filled = np.flatnonzero(is_filled)
    if len(filled) == size:
        return map(int, filled)
    end = max(filled[-1] + 1, min(len(is_filled), size))
    return range(min(filled[0], max(0, end - size)), end)
