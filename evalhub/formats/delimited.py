"""CSV and TSV as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from evalhub.formats import limits
from evalhub.formats.files import InputFile

Cells = tuple[int, list[str]]
"""A row's line, from 1, and its cells."""
SAMPLE_ROWS = 40
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def guarded(text: str) -> str:
    """Text that a spreadsheet cannot take for a formula. Reading undoes it."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def rows(file: InputFile, tabs: bool, header_score: Callable[[list[str]], int]) -> Iterator[Cells]:
    """`tabs` says that the file is named as TSV. `header_score` counts a row's known headings."""
    sample = list(islice(_lines(file), SAMPLE_ROWS))
    declared = re.fullmatch(r'"?sep=(.)"?', sample[0], re.IGNORECASE) if sample else None
    delimiter = declared[1] if declared else _delimiter(sample, tabs, header_score)
    if delimiter == "\t" and not _quoted_by_spreadsheet(file, sample):
        found = enumerate((line.split("\t") for line in _lines(file)), 1)
        return islice(found, bool(declared), None)
    padded = any(header_score(row) and row[-1].startswith(" ") for row in _split(sample, delimiter))
    return islice(_parsed(file, delimiter, padded), bool(declared), None)


def _lines(file: InputFile) -> Iterator[str]:
    return file.lines(limits.LINE_CHARACTERS)


def _split(sample: list[str], delimiter: str) -> list[list[str]]:
    lines = (line[:10_000].replace("\r", " ") + "\n" for line in sample if line.strip())
    try:
        return list(csv.reader(lines, delimiter=delimiter))
    except csv.Error:
        return []


def _delimiter(sample: list[str], tabs: bool, header_score: Callable[[list[str]], int]) -> str:
    """The one that shows most of a header, or else the one that gives rows of one width."""

    def merit(delimiter: str) -> tuple[int, bool]:
        found = _split(sample, delimiter)
        widths = Counter(map(len, found))
        width, count = widths.most_common(1)[0] if found else (0, 0)
        headings = max(map(header_score, found), default=0)
        if headings == 1 and len(found[0]) == 1 and header_score(found[0]):
            return headings, max(widths) == 1  # one column, in which commas are text
        is_regular = width > 1 and count >= 0.9 * len(found)
        return (headings if headings > 1 else 0), is_regular

    if tabs and max(map(merit, ",;|"))[0] < 2:
        return "\t"
    return max("\t;,|", key=lambda delimiter: (*merit(delimiter), delimiter == ","))


def _quoted_by_spreadsheet(file: InputFile, sample: list[str]) -> bool:
    """Most TSV has no quoting, and its quotation marks are text. A spreadsheet's has CSV's."""
    width = Counter(line.count("\t") + 1 for line in sample if "\t" in line).most_common(1)
    columns = width[0][0] if width else 1
    stray = broken_line = doubled = needless = unquoted_comma = quoted = False
    for number, line in enumerate(_lines(file)):
        cells = line.split("\t")
        if number == 0 and all(map(_QUOTED.fullmatch, cells)) and not re.search(r'[.!?,]"', line):
            return True  # nobody quotes headings by hand
        for cell in cells if '"' in line or ("," in line and not unquoted_comma) else []:
            if '"' not in cell:
                unquoted_comma |= "," in cell
            elif _QUOTED.fullmatch(cell):
                quoted = True
                doubled = doubled or '""' in cell[1:-1]
                needless |= not re.search("[,;]", cell)
            else:
                stray = True
                broken_line = broken_line or len(cells) != columns
    if stray:
        return broken_line and _parses_evenly(file, columns)
    return doubled or (quoted and not needless and not unquoted_comma)


def _parses_evenly(file: InputFile, columns: int) -> bool:
    try:
        widths = [len(cells) for _, cells in _parsed(file, "\t", False) if any(cells)]
    except ValueError:
        return False
    return columns in widths and set(widths[widths.index(columns) :]) == {columns}


def _parsed(file: InputFile, delimiter: str, padded: bool) -> Iterator[Cells]:
    lines = (line + "\n" for line in _lines(file))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            yield line, [unguarded(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            limit = f"{limits.SEGMENT_CHARACTERS:,} characters"
            raise file.error(f"a quote is never closed, or a cell passes {limit}.", line) from error
        cause = "a cell that begins with a quotation mark must end with one, and double any inside"
        raise file.error(f"{cause} ({error}).", line) from error
