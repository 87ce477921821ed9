"""Tables of scores that were made elsewhere."""

import math
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from evalhub.formats import limits, tables
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile, limited
from evalhub.formats.ratings.cells import number
from scoring.arrays import Array

_MISSING = {"", "na", "n/a", "#n/a", "nan", "none", "-"}
_NAMES = {"system", "sys", "name", "version", "engine", "model"}


def read_system_table(
    file: InputFile, wanted: list[str]
) -> tuple[list[str], dict[str, list[float]]]:
    """A row for each system: their names, and every column of numbers, with NaN for a gap."""
    folded = {name.casefold() for name in wanted}

    def header_score(cells: list[str]) -> int:
        names_all = folded <= {cell.strip().casefold() for cell in cells}
        return len(cells) if names_all else 0

    rows = list(_rows(file, header_score))
    start = next((index for index, (_, cells) in enumerate(rows) if header_score(cells)), None)
    if start is None:
        raise file.error(f"it has no column named {' and '.join(wanted)}.")
    _, header = rows[start]
    body = rows[start + 1 :]
    columns = {
        h.strip(): [(line, (row + [""] * len(header))[i].strip()) for line, row in body]
        for i, h in enumerate(header)
    }
    if len(columns) < len(header) or any("".join(row[len(header) :]).strip() for _, row in body):
        raise file.error("its headings repeat, or a row has more cells than they have.")
    texts = [name for name, cells in columns.items() if not any(_is_number(x) for _, x in cells)]
    label = next((name for name in columns if name.casefold() in _NAMES), next(iter(texts), None))
    names = (
        [text for _, text in columns[label]]
        if label is not None
        else [str(line) for line, _ in body]
    )
    numeric = {name: cells for name, cells in columns.items() if name not in (label, "", *texts)}
    return names, {name: [_score(file, *cell) for cell in cells] for name, cells in numeric.items()}


def _rows(file: InputFile, header_score: tables.HeaderScore) -> Iterator[tuple[int, list[str]]]:
    """WMT separates its tables by spaces."""
    cells = tables.cells_of(file, format_of(file), header_score)
    rows = [row for row in limited(file, cells, limits.JUDGMENTS) if "".join(row[1]).strip()]
    spaced = all(len(cells) == 1 for _, cells in rows)
    return ((line, cells[0].split() if spaced else cells) for line, cells in rows)


def _is_number(text: str) -> bool:
    return text.lstrip("+-−.,")[:1].isdigit() and not set(text.lower()) - set("0123456789+-−.,e")


def _score(file: InputFile, line: int, text: str) -> float:
    return math.nan if text.lower() in _MISSING else number(file, text, "score", line)


def read_number_columns(file: InputFile, segments: int) -> dict[str, Array]:
    """A row for each segment, in order or numbered by a column `segment`. Headings are optional,
    and a column with no number in it is left out."""
    rows = [row for row in _rows(file, _numbers_alone) if not row[1][0].startswith("```")]
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(_is_cell, cells))), len(rows))
    if len(body := rows[first:]) != segments:
        raise file.error(f"it has {len(body):,} rows of numbers for {segments:,} segments.")
    columns = list(zip_longest(*(cells for _, cells in body), fillvalue=""))
    kept = [at for at, cells in enumerate(columns) if any(map(_is_cell, cells))]
    above = [cell.strip() for cell in rows[first - 1][1]] if first else []
    headed = len(above) > kept[-1] and all(above[at] for at in kept)
    names = [above[at] if headed else f"column {at + 1}" for at in kept]
    if len(set(names)) < len(names):
        raise file.error("its headings repeat.")
    if not headed and len(columns) == 2 and all(map(str.isdecimal, columns[1])):
        raise file.error("is this two columns, or one with decimal commas? Give each a heading.")
    lines = [line for line, _ in body]
    values = (
        [number(file, text, "value", line) for text, line in zip(columns[at], lines, strict=True)]
        for at in kept
    )
    return _in_segment_order(file, dict(zip(names, map(np.array, values), strict=True)))


def _is_cell(text: str) -> bool:
    return _is_number(text.strip())


def _numbers_alone(cells: list[str]) -> int:
    """Scores a way to split a row. A separator left in a cell shows that commas are decimal."""
    if not set(";|\t").isdisjoint("".join(cells)):
        return 0
    return sum(map(_is_cell, cells))


def _in_segment_order(file: InputFile, columns: dict[str, Array]) -> dict[str, Array]:
    key = next((name for name in columns if name.casefold() in ("segment", "id")), None)
    if key is None:
        return columns
    order = np.argsort(numbers := columns.pop(key))
    if not columns or (numbers[order] != np.arange(1, len(order) + 1)).any():
        raise file.error(f"{key} must number each segment once, from 1, beside other columns.")
    return {name: values[order] for name, values in columns.items()}
