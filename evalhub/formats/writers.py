"""Tables and lines as streams of bytes."""

import csv
import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any

from evalhub.formats import jsonl
from evalhub.formats.delimited import guarded
from scoring import InputError

TableRows = Iterable[Sequence[Any]]
MEDIA_TYPES = {
    "jsonl": "application/jsonl",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "txt": "text/plain; charset=utf-8",
    "tmx": "application/x-tmx+xml",
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "tex": "application/x-tex",
    "zip": "application/zip",
}


def encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    pieces = iter(pieces)
    while batch := "".join(islice(pieces, 1000)):
        yield batch.encode()


def table(kind: str, headings: Sequence[str], rows: TableRows) -> Iterator[bytes]:
    """As `jsonl`, `csv`, `xlsx`, or tab-separated `text`."""
    if kind == "jsonl":
        return encoded(jsonl.write(dict(zip(headings, row, strict=True)) for row in rows))
    if kind == "xlsx":
        return workbook({"Sheet1": chain([headings], rows)})
    cells = (
        [guarded(x) if isinstance(x, str) else x for x in row] for row in chain([headings], rows)
    )
    if kind == "csv":
        return encoded(chain(["\ufeff"], _csv_lines(cells)))  # Excel takes the mark to mean UTF-8
    return lines(
        "\t".join("" if x is None else str(x).replace("\t", " ") for x in row) for row in cells
    )


def lines(texts: Iterable[str]) -> Iterator[bytes]:
    """One line each, so a break inside a text becomes a space."""
    return encoded(text.replace("\r", " ").replace("\n", " ") + "\n" for text in texts)


def _csv_lines(rows: TableRows) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(row)
        yield buffer.getvalue()
        buffer.truncate(buffer.seek(0))


def workbook(sheets: Mapping[str, TableRows]) -> Iterator[bytes]:
    """Built on disk before the first byte is given, so that a refusal is never half a file."""
    from xlsxwriter import Workbook

    file = tempfile.TemporaryFile()  # noqa: SIM115
    with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        for name, rows in sheets.items():
            _fill(book.add_worksheet(re.sub(r"[][:*?/\\']", " ", name)[:31]), rows)
    return _streamed(file)


def _fill(sheet: Any, rows: TableRows) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, 30, 16)
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            # Never the plain `write`, which makes formulas and links of text.
            write = sheet.write_string if isinstance(value, str) else sheet.write_number
            if value not in (None, "") and write(number, column, value):
                raise InputError(
                    f"Row {number + 1:,} does not fit xlsx, which holds 1,048,576 rows and "
                    "32,767 characters a cell. Export CSV or JSON Lines."
                )


def archive(files: Mapping[str, Iterable[bytes]]) -> Iterator[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, chunks in files.items():
            with packed.open(name, "w", force_zip64=True) as member:
                member.writelines(chunks)
    return _streamed(file)


def _streamed(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 18), b"")
