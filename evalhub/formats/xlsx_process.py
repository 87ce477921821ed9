"""Prints the workbook on standard input as JSON, for `xlsx` to read.

Each row is a line, and a blank line ends a sheet. Then come the list of sheets and, in the last
8 bytes, where that list starts.

It runs as a process of its own, under a cap on memory: the library holds a sheet as a full grid,
and a few bytes can describe an enormous one. The library gives values but neither their number
formats nor their formulas, so those come from the sheet's XML.
"""

import datetime
import os
import resource
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from itertools import zip_longest
from typing import IO, Any
from zipfile import ZipFile

import orjson
from lxml import etree
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

Element = Any
Marks = dict[int, dict[str, Any]]
"""By column from 0, what a cell has beside its text: the arguments of `sheet_cells.Cell`."""
SheetRow = tuple[int, list[str], Marks]
Merge = tuple[tuple[int, int], tuple[int, int]]
_TRUE = ("1", "true")
_PLAIN_CODES = ("general", "@", "")
_PLAIN_BUILT_IN = {"0": "General", "49": "@"}
_NO_VALUE = "a formula whose result is not stored"


def as_text(value: object) -> str:
    if isinstance(value, float):
        text = f"{value:.15g}"  # a spreadsheet's own precision
        return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1e-4 else text.upper()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


class WorkbookXml:
    """Finds the cells that have a number format, or a formula with no result."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.archive = ZipFile(stream)
        self.names = {name.replace("\\", "/").lower(): name for name in self.archive.namelist()}
        self.book = self._parsed("workbook.xml")
        self.from_1904 = self._flag("workbookPr", "date1904")
        self.awaits_calculation = self._flag("calcPr", "fullCalcOnLoad")
        self.formats = self._formats() if "xl/styles.xml" in self.names else {}
        links = self._parsed("_rels/workbook.xml.rels")
        targets = {link.get("Id"): link.get("Target") for link in links}
        self.paths = {
            sheet.get("name"): targets[sheet.xpath("string(@*[local-name() = 'id'])")]
            for sheet in self.book.iterfind("{*}sheets/{*}sheet")
        }

    def _open(self, path: str) -> IO[bytes]:
        return self.archive.open(self.names["xl/" + path.lower().lstrip("/").removeprefix("xl/")])

    def _parsed(self, path: str) -> Element:
        return etree.parse(self._open(path), etree.XMLParser(resolve_entities=False)).getroot()

    def _flag(self, element: str, name: str) -> bool:
        return any(one.get(name) in _TRUE for one in self.book.iterfind("{*}" + element))

    def _formats(self) -> dict[str, str | int]:
        """By style, the code of its format or the number of a built-in one."""
        styles = self._parsed("styles.xml")
        codes = _PLAIN_BUILT_IN | {
            one.get("numFmtId"): one.get("formatCode", "")
            for one in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        numbers = [one.get("numFmtId", "0") for one in styles.iterfind("{*}cellXfs/{*}xf")]
        return {
            str(style): codes.get(number) or int(number)
            for style, number in enumerate(numbers)
            if number not in codes or codes[number].lower() not in _PLAIN_CODES
        }

    def marks(self, sheet: str) -> Iterator[Marks]:
        """For each row from the first. Most sheets have none, and are not parsed."""
        if not (self.formats or self._may_have_formulas(sheet)):
            return
        done = 0
        parser = etree.iterparse(
            self._open(self.paths[sheet]), tag="{*}row", resolve_entities=False
        )
        for _, row in parser:
            number = int(row.get("r", done + 1))
            yield from ({} for _ in range(done + 1, number))
            yield self._row_marks(row)
            done = number
            row.clear()
            while row.getprevious() is not None:
                del row.getparent()[0]

    def _may_have_formulas(self, sheet: str) -> bool:
        previous = b""
        for block in iter(partial(self._open(self.paths[sheet]).read, 1 << 20), b""):
            if b"f>" in previous[-1:] + block:  # the end of </f>, with any prefix
                return True
            previous = block
        return False

    def _row_marks(self, row: Element) -> Marks:
        marks: Marks = {}
        column = -1
        value_tag = row.tag.removesuffix("row") + "v"
        formula_tag = row.tag.removesuffix("row") + "f"
        for cell in row:
            place = cell.get("r")
            column = _column_of(place.rstrip("0123456789")) if place else column + 1
            kind = cell.get("t", "n")
            if kind in ("s", "inlineStr"):
                continue
            parts = {part.tag: part.text or "" for part in cell}
            value = parts.get(value_tag)
            if formula_tag in parts and self._lacks_result(value, kind):
                marks[column] = {"text": f"={parts[formula_tag]}", "fault": _NO_VALUE}
            elif value and kind in ("n", "d") and (code := self.formats.get(cell.get("s", "0"))):
                marks[column] = {"formatted": (self._number(value, kind), code, self.from_1904)}
        return marks

    def _lacks_result(self, value: str | None, kind: str) -> bool:
        """XlsxWriter, and so pandas, stores 0 and asks the spreadsheet to calculate."""
        if kind == "str":
            return value is None
        return not value or (value == "0" and self.awaits_calculation)

    def _number(self, value: str, kind: str) -> float:
        """A strict workbook stores dates and times in ISO 8601, not as days from its epoch."""
        if kind == "n":
            return float(value)
        epoch = "1904-01-01" if self.from_1904 else "1899-12-30"
        moment = datetime.datetime.fromisoformat(value if "-" in value else f"{epoch}T{value}")
        elapsed = moment.replace(tzinfo=None) - datetime.datetime.fromisoformat(epoch)
        return elapsed / datetime.timedelta(days=1)


@cache
def _column_of(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def first_column(sheet: CalamineSheet, xml: WorkbookXml) -> int:
    """The library starts at the first value, and a formula with none can lie left of that."""
    first = sheet.start[1] if sheet.start else 0
    marked = (column for marks in xml.marks(sheet.name) for column in marks)
    return min(first, min(marked, default=first)) if first else 0


def marked_rows(sheet: CalamineSheet, xml: WorkbookXml, first: int) -> Iterator[SheetRow]:
    """Each row's number from 1, its texts, and its marks by their place among the texts."""
    margin = [""] * (sheet.start[1] - first) if sheet.start else []
    stored: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    rows = zip_longest(stored, xml.marks(sheet.name))
    for number, (values, found) in enumerate(rows, 1):
        if values is None and not found:  # an empty row with a style, below the table
            continue
        values = margin + (values or [])
        texts = [value if isinstance(value, str) else as_text(value) for value in values]
        marks = {column - first: mark for column, mark in found.items()} if found else {}
        for index, mark in marks.items():
            if "text" in mark:
                _put(texts, index, mark.pop("text"))
        for index, value in enumerate(values):
            if type(value) is CellError:
                marks[index] = {"fault": "an error"}
        yield number, texts, marks


def unmerged(rows: Iterable[SheetRow], merges: list[Merge], first: int) -> Iterator[SheetRow]:
    """A merged cell is repeated down its first column. A row with nothing else is no row."""
    waiting = sorted((merge for merge in merges if merge[0][1] >= first), reverse=True)
    begun: list[tuple[Merge, str, dict[str, Any]]] = []
    for number, texts, marks in rows:
        begun = [one for one in begun if one[0][1][0] >= number - 1]
        for merge, _, _ in begun:
            _clear(texts, marks, merge[0][1] - first, merge[1][1] - first)
        is_only_continued = bool(begun) and not any(texts)
        for ((top, left), _), text, mark in begun:
            if text:
                _put(texts, left - first, text)
                marks[left - first] = mark | {"merged_from": top + 1}
        while waiting and waiting[-1][0][0] < number:
            merge = waiting.pop()
            index = merge[0][1] - first
            _clear(texts, marks, index + 1, merge[1][1] - first)
            if index < len(texts):
                begun.append((merge, texts[index], marks.get(index, {})))
        if not is_only_continued:
            yield number, texts, marks


def _put(texts: list[str], index: int, text: str) -> None:
    texts += [""] * (index + 1 - len(texts))
    texts[index] = text


def _clear(texts: list[str], marks: Marks, left: int, right: int) -> None:
    """LibreOffice can keep the values that a merged cell hides."""
    for index in range(left, min(right + 1, len(texts))):
        texts[index] = ""
        marks.pop(index, None)


def write_workbook(stream: IO[bytes], output: IO[bytes]) -> None:
    workbook = CalamineWorkbook.from_filelike(stream)
    xml = WorkbookXml(stream)
    sheets = []
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        if not sheet.start:
            continue
        first = first_column(sheet, xml)
        sheets.append((about.name, output.tell(), first))
        rows = marked_rows(sheet, xml, first)
        if merges := sheet.merged_cell_ranges:
            rows = unmerged(rows, merges, first)
        for number, texts, marks in rows:
            output.write(orjson.dumps((number, texts, list(marks.items()))) + b"\n")
        output.write(b"\n")
    start = output.tell()
    output.write(orjson.dumps(sheets) + start.to_bytes(8))


if __name__ == "__main__":
    with suppress(ValueError, OSError):  # a lower cap is in force already
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
    with os.fdopen(sys.stdout.fileno(), "wb") as output:  # buffered, whatever the environment says
        write_workbook(sys.stdin.buffer, output)
