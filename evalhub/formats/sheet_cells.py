"""A workbook's cells as a person sees them."""

from collections.abc import Container, Iterable, Iterator
from string import ascii_uppercase

from evalhub.formats.delimited import Cells
from evalhub.formats.files import InputFile
from evalhub.formats.number_formats import UnknownFormat, format_number
from evalhub.formats.records import Reading


class SheetCell(str):
    """A cell that is more than its text. As a string it is the exact value, which scores need."""

    column: int
    formatted: tuple[float, str | int, bool] | None
    """The arguments of `format_number`."""
    fault: str
    """What it holds in place of a value."""
    merged_from: int | None
    """The row above whose cell this one is a part of."""

    def __new__(
        cls,
        text: str,
        column: int,
        formatted: tuple[float, str | int, bool] | None = None,
        fault: str = "",
        merged_from: int | None = None,
    ) -> "SheetCell":
        cell = super().__new__(cls, text)
        cell.column = column
        cell.formatted = formatted
        cell.fault = fault
        cell.merged_from = merged_from
        return cell

    def place(self, row: int) -> str:
        letters = ""
        number = self.column + 1
        while number:
            number, last = divmod(number - 1, len(ascii_uppercase))
            letters = ascii_uppercase[last] + letters
        return f"{letters}{self.merged_from or row}"


def as_shown(
    file: InputFile,
    reading: Reading,
    rows: Iterable[Cells],
    texts: Container[int] = (),
    scores: Container[int] = (),
) -> Iterator[Cells]:
    """Rows with numbers as their formats show them.

    The columns `texts` hold segments: an error or a merged cell there is refused. In the columns
    `scores` a number stays exact, and a merged one counts once. Elsewhere an error is reported,
    and a merged cell names each of its rows.
    """
    viewer = _Viewer(file, reading)
    for line, cells in rows:
        if SheetCell in map(type, cells):
            cells = list(cells)
            for index, cell in enumerate(cells):
                if not isinstance(cell, SheetCell):
                    continue
                if index in texts:
                    cells[index] = viewer.segment(cell, line)
                elif index in scores:
                    cells[index] = "" if cell.merged_from else cell
                else:
                    cells[index] = viewer.label(cell, line)
        yield line, cells


class _Viewer:
    def __init__(self, file: InputFile, reading: Reading) -> None:
        self.file = file
        self.reading = reading
        self.reported: set[tuple[int, str]] = set()

    def segment(self, cell: SheetCell, line: int) -> str:
        if cell.fault:
            raise self.file.error(
                f"cell {cell.place(line)} holds {cell.fault} ({cell[:40]}), not text. "
                "Correct or clear it in a spreadsheet, and save the workbook there."
            )
        if cell.merged_from:
            raise self.file.error(
                f"cell {cell.place(line)} is merged down to row {line}, so one text stands for "
                "several segments. Unmerge it, and give each row its own text."
            )
        text = self.label(cell, line)
        if text != cell and self._is_first(cell, "number"):
            # A workbook does not say which separators, or which order of day and month, were seen.
            self._report(
                cell, line, f"is a number or date, read as US English settings show it: {text!r}"
            )
        return text

    def label(self, cell: SheetCell, line: int) -> str:
        if cell.fault and self._is_first(cell, cell.fault):
            self._report(cell, line, f"holds {cell.fault} ({cell[:40]})")
        try:
            return format_number(*cell.formatted) if cell.formatted else str(cell)
        except UnknownFormat:
            if self._is_first(cell, "format"):
                self._report(cell, line, f"has a format that is not known, and is read as {cell}")
            return str(cell)

    def _is_first(self, cell: SheetCell, subject: str) -> bool:
        is_first = (cell.column, subject) not in self.reported
        self.reported.add((cell.column, subject))
        return is_first

    def _report(self, cell: SheetCell, line: int, finding: str) -> None:
        message = f"cell {cell.place(line)} {finding}. Others like it in its column are not listed."
        self.reading.notice(self.file, message)
