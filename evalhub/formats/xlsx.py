"""Excel workbooks as rows of cells."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from evalhub.formats import limits
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile, megabytes
from evalhub.formats.sheet_cells import SheetCell

_OFFSET_BYTES = 8
_BATCH_BYTES = 1 << 16
_dumps: weakref.WeakKeyDictionary[IO[bytes], IO[bytes]] = weakref.WeakKeyDictionary()
"""By the workbook's stream. One import reads a file several times, and converts it once."""


class _Sheet(NamedTuple):
    name: str
    start: int
    """Where its rows are in the dump."""
    first_column: int


def rows(file: InputFile, header_score: Callable[[list[str]], int]) -> Iterator[Cells]:
    """Numbers are exact. For what a spreadsheet shows, pass them to `sheet_cells.as_shown`."""
    if file.stream not in _dumps:
        _dumps[file.stream] = _converted(file)
    dump = _dumps[file.stream]
    sheets = _sheets(dump)
    with_header = [
        name
        for name, sheet in sheets.items()
        if any(header_score(cells) > 1 for _, cells in islice(_rows(dump, sheet), SAMPLE_ROWS))
    ]
    if sheets:
        yield from _rows(dump, sheets[_chosen(file, list(sheets), with_header)])


def _converted(file: InputFile) -> IO[bytes]:
    script = Path(__file__).with_name("xlsx_process.py")
    dump = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(file.stream, dump.close)
    with tempfile.TemporaryFile() as workbook:
        shutil.copyfileobj(file.rewound(), workbook)
        workbook.seek(0)
        command = [sys.executable, "-P", str(script), str(limits.XLSX_MEMORY_BYTES)]
        done = subprocess.run(command, stdin=workbook, stdout=dump, stderr=subprocess.PIPE)
    if done.returncode < 0 or re.search(b"MemoryError|limit exceeded", done.stderr):
        limit = megabytes(limits.XLSX_MEMORY_BYTES)
        raise file.error(f"reading it passes the limit of {limit} of memory. Save it as CSV.")
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("Error: ")[2]
        raise file.error(f"it is not a workbook that can be read: {reason[:200]}")
    return dump


def _sheets(dump: IO[bytes]) -> dict[str, _Sheet]:
    dump.seek(-_OFFSET_BYTES, io.SEEK_END)
    dump.seek(int.from_bytes(dump.read()))
    listed = orjson.loads(dump.read()[:-_OFFSET_BYTES])
    return {sheet.name: sheet for sheet in map(_Sheet._make, listed)}


def _rows(dump: IO[bytes], sheet: _Sheet) -> Iterator[Cells]:
    offset = sheet.start
    while True:
        dump.seek(offset)  # another pass may have moved it
        lines = dump.readlines(_BATCH_BYTES)
        offset = dump.tell()
        for line in lines:
            if line == b"\n":
                return
            number, cells, marks = orjson.loads(line)
            if rb"\r" in line:
                cells = [cell.replace("\r\n", "\n") for cell in cells]
            for index, mark in marks:
                cells[index] = SheetCell(cells[index], sheet.first_column + index, **mark)
            yield number, cells


def _chosen(file: InputFile, names: list[str], with_header: list[str]) -> str:
    wanted = file.hints.sheet
    fitting = (
        [n for n in names if n.casefold() == wanted.casefold()] if wanted else with_header or names
    )
    if len(fitting) != 1:
        raise file.error(f"choose one of its sheets, with --sheet: {', '.join(names)}.")
    return fitting[0]
