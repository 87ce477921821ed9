"""Keeps an XLIFF upload byte for byte. Its segments alone could not give the same file back."""

import zlib
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any

from evalhub.core.bulk import copy_rows
from evalhub.formats import archives, limits
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile


def keep(parts: Any, file: InputFile) -> None:
    """`parts` are a corpus's or a submission's `file_parts`. Its first upload is the one kept."""
    if parts.exists():
        return
    pieces = (
        (path, zlib.compress(data, 1))
        for path, xliff in _xliff_files(file)
        for data in _pieces(xliff)
    )
    rows = ((parts.instance.pk, number, *piece) for number, piece in enumerate(pieces))
    copy_rows(parts.model, f"{parts.field.column} number path data", rows)


def files_of(parts: Any) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file's path and content, which must be read before the next is taken."""
    stored = parts.order_by("number").values_list("path", "data").iterator(10)
    for path, rows in groupby(stored, itemgetter(0)):
        yield path, (zlib.decompress(data) for _, data in rows)


def _xliff_files(file: InputFile) -> Iterator[tuple[str, InputFile]]:
    kind = format_of(file)
    if kind == "xliff":
        yield PurePath(file.name).name.removesuffix(".gz"), file
    elif kind == "folder":
        for member in archives.members(file):
            if format_of(inner := member.open()) != "xliff":
                return  # a folder of another kind, which need not be gone through again
            yield str(member.path), inner


def _pieces(file: InputFile) -> Iterator[bytes]:
    stream = file.rewound()
    while data := stream.read(limits.MEGABYTE):
        yield data
