"""Excel workbooks as rows of cells."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from evalhub.formats import limits
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile, megabytes


def rows(file: InputFile, header_score: Callable[[list[str]], int]) -> Iterator[Cells]:
    with tempfile.TemporaryFile() as dump:
        _convert(file, dump)
        dump.seek(0)
        starts = {
            json.loads(x): dump.tell() for x in iter(dump.readline, b"") if x.startswith(b'"')
        }
        with_header = [
            name
            for name, start in starts.items()
            if any(header_score(cells) > 1 for _, cells in islice(_sheet(dump, start), SAMPLE_ROWS))
        ]
        if starts:
            yield from _sheet(dump, starts[_chosen(file, list(starts), with_header)])


def _convert(file: InputFile, dump: IO[bytes]) -> None:
    script = Path(__file__).with_name("xlsx_process.py")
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


def _sheet(dump: IO[bytes], start: int) -> Iterator[Cells]:
    dump.seek(start)
    for number, line in enumerate(iter(dump.readline, b""), 1):
        if line.startswith(b'"'):
            return
        yield number, [cell.replace("\r\n", "\n") for cell in json.loads(line)]


def _chosen(file: InputFile, names: list[str], with_header: list[str]) -> str:
    wanted = file.hints.sheet
    fitting = (
        [n for n in names if n.casefold() == wanted.casefold()] if wanted else with_header or names
    )
    if len(fitting) != 1:
        raise file.error(f"choose one of its sheets, with --sheet: {', '.join(names)}.")
    return fitting[0]
