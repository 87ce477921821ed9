"""A table of segments: finds its header, then reads its rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

from evalhub.formats import delimited, limits, mqm, sheet_cells, xlsx
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile
from evalhub.formats.headings import NOT_TEXTS, Meaning, chosen_columns, meaning_of
from evalhub.formats.layout import HOW_TO_CHOOSE, Layout
from evalhub.formats.records import Column, Reading, Row
from scoring.text.languages import UNSPACED_CHARACTER, tag_for

HeaderScore = Callable[[list[str]], int]


def cells_of(file: InputFile, kind: str, header_score: HeaderScore) -> Iterator[Cells]:
    if kind == "xlsx":
        return xlsx.rows(file, header_score)
    return delimited.rows(file, kind == "tsv", header_score)


def read(kind: str, file: InputFile, reading: Reading, short_texts: bool = False) -> Iterator[Row]:
    """`short_texts` says that a row of single words is data, as in a glossary."""
    rows = cells_of(file, kind, lambda cells: _known_headings(cells, file, reading))
    sample = _first_filled(rows)
    if not sample:
        return
    if not file.hints.columns and any(mqm.has_headings(cells) for _, cells in sample):
        yield from mqm.read(file, reading)
        return
    header = _find_header(sample, file, reading, short_texts)
    if header is None:
        layout = _without_header(sample, file, reading)
        body = sample
    else:
        layout = Layout(_trimmed(sample[header][1]), file, reading)
        body = sample[header + 1 :]
        layout.check_choices()
        layout.assign()
        if any(_filled(cells) for _, cells in sample[:header]):
            reading.notice(
                file, f"the header is on line {sample[header][0]}; all above is left out."
            )
    if not short_texts:
        layout.check_numbers([cells for _, cells in body])
    rows = chain(body, rows)
    if kind == "xlsx":
        roles = ("source", "reference", "translation")
        texts = {index for index, column in enumerate(reading.columns) if column.role in roles}
        rows = sheet_cells.as_shown(file, reading, rows, texts)
    yield from _rows(rows, layout, header is not None)


def read_text(file: InputFile, reading: Reading) -> Iterator[Row]:
    """Text that must hold a whole corpus: a table if it has tabs or a header, else the source."""
    sample = [line for line in islice(file.lines(limits.LINE_CHARACTERS), SAMPLE_ROWS) if line]
    headed = any(_known_headings(re.split("[,;]", line), file, reading) > 1 for line in sample[:5])
    if headed or sum("\t" in line for line in sample) > len(sample) / 2:
        return read("tsv", file, reading)
    numbers = range(1, file.line_count + 1)  # counting refuses too many before any is stored
    return (Row(text, line=line) for line, text in zip(numbers, file.lines(), strict=True))


def _rows(body: Iterator[Cells], layout: Layout, has_header: bool) -> Iterator[Row]:
    file = layout.file
    headings = list(layout.headings)
    # With nothing but text, an empty row may be a blank translation; matching decides.
    keep_empty = layout.only_text and file.holds_targets
    for line, cells in body:
        if len(cells) != len(headings):
            if _filled(cells[len(headings) :]):
                cause = f"it has more cells than the table's {len(headings)} columns"
                raise file.error(f"{cause}. Is a separator inside a text not quoted?", line)
            cells = (cells + [""] * len(headings))[: len(headings)]
        if cells[0].startswith("```") and _filled(cells) == 1:  # pasted from a chat or a wiki
            continue
        if (keep_empty or "".join(cells).strip()) and not (has_header and cells == headings):
            yield layout.row(cells, line)


def _first_filled(rows: Iterator[Cells]) -> list[Cells]:
    first = next((row for row in rows if _filled(row[1])), None)
    return [first, *islice(rows, SAMPLE_ROWS)] if first else []


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell.strip()) + 1]


def _known_headings(cells: list[str], file: InputFile, reading: Reading) -> int:
    """How many different things the row names, if any of them is a text."""
    if len(cells) > limits.COLUMNS:
        return 0
    named = {choice.partition("=")[2].strip().casefold() for choice in file.hints.columns}
    found = {meaning_of(cell)._replace(name="") for cell in cells} - {Meaning()}
    for cell in map(str.strip, cells):
        expected = 1 < len(cell) < 40 and tag_for(cell) in {reading.source, reading.target} - {None}
        if (cell.casefold() in named and not cell.isdecimal()) or (
            expected and not meaning_of(cell).language
        ):
            found = found - {meaning_of(cell)} | {Meaning("named", cell)}
    return len(found) if any(meaning.kind not in NOT_TEXTS for meaning in found) else 0


def _find_header(
    sample: list[Cells], file: InputFile, reading: Reading, short_texts: bool
) -> int | None:
    if max(_filled(cells) for _, cells in sample) > limits.COLUMNS:
        raise file.error(f"it has more than the limit of {limits.COLUMNS:,} columns.")
    if file.hints.header is False:
        return None
    widths = [_filled(cells) for _, cells in sample]
    rows_of_width = Counter(filter(None, widths))
    usual = max(rows_of_width, key=lambda width: (rows_of_width[width], width))
    first_full = next(index for index, width in enumerate(widths) if width >= usual)
    for index, (_, cells) in enumerate(sample):
        score = _known_headings(cells, file, reading)
        # Below a title there are few full rows; further down, "No, It" would be data.
        if score > 1 and sum(width >= widths[index] for width in widths[:index]) <= 5:
            return index
    cells = sample[first_full][1]
    if file.hints.header or (not short_texts and not any(map(_looks_like_data, cells))):
        return first_full
    return first_full if _known_headings(cells, file, reading) == widths[first_full] else None


def _looks_like_data(cell: str) -> bool:
    cell = cell.strip()
    if meaning_of(cell).kind:
        return False
    wordy = len(cell.split()) > 3 or len(UNSPACED_CHARACTER.findall(cell)) > 6
    return wordy or cell.isdecimal() or bool(re.search("[.!?。！？]$", cell))


def _without_header(sample: list[Cells], file: InputFile, reading: Reading) -> Layout:
    """An optional column of numbers, then the source and a target, or one text alone."""
    filled = [cells for _, cells in sample if _filled(cells)]
    width = max(len(_trimmed(cells)) for cells in filled)
    layout = Layout([""] * width, file, reading)
    if chosen := chosen_columns(layout.headings, file):
        return layout.assign([chosen.get(index, Meaning()) for index in range(width)])
    numbered = width > 1 and all(cells[0].strip().isdecimal() for cells in filled)
    alone = ["reference" if file.holds_targets else "source"]
    text_columns = width - 1 if numbered else width
    kinds = {1: alone, 2: ["source", "reference"]}.get(text_columns)
    if kinds is None or (len(filled[0]) < width and file.hints.header is None):
        reading.columns = [Column("", "")] * width
        raise file.error(f"it has no header that names its {width} columns. {HOW_TO_CHOOSE}")
    if numbered:
        kinds = ["id", *kinds]
    reading.notice(file, f"it has no header, so its columns are taken as: {', '.join(kinds)}.")
    return layout.assign([Meaning(kind) for kind in kinds])
