"""The files in a folder or a zip."""

import re
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from evalhub.formats import binaries, limits
from evalhub.formats.files import GZIP_MAGIC, InputFile, megabytes, spooled
from evalhub_client.bodies import FOLDER_MARK

_CLUTTER = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class Member(NamedTuple):
    path: PurePosixPath
    """Without the folders that all members share."""
    open: Callable[[], InputFile]


def is_zip(file: InputFile) -> bool:
    return binaries.is_zip(file.stream)


def is_workbook(file: InputFile) -> bool:
    return any(entry.filename == "xl/workbook.xml" for entry in _opened_zip(file).infolist())


def stands_for_a_folder(file: InputFile) -> bool:
    """It is one, or the client has sent one as this zip."""
    return bool(file.folder) or _opened_zip(file).comment == FOLDER_MARK


def members(file: InputFile) -> list[Member]:
    """In the order a person would list them, with doc2 before doc10."""
    openers: dict[str, Callable[[], IO[Any]]]
    if file.folder:
        paths = (path for path in file.folder.rglob("*") if path.is_file())
        openers = {
            path.relative_to(file.folder).as_posix(): partial(path.open, "rb") for path in paths
        }
    else:
        archive = _opened_zip(file)
        entries = (entry for entry in archive.infolist() if not entry.is_dir())
        openers = {e.filename.replace("\\", "/"): partial(archive.open, e) for e in entries}
    names = sorted((name for name in openers if not _CLUTTER.search(name)), key=_natural)
    if len(names) > limits.FILES_IN_FOLDER:
        raise file.error(f"it has more than the limit of {limits.FILES_IN_FOLDER:,} files.")
    folders = [PurePosixPath(name).parts[:-1] for name in names]
    shared = sum(
        1 for _ in takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
    )
    return [
        Member(
            PurePosixPath(*PurePosixPath(n).parts[shared:]), partial(_member, file, n, openers[n])
        )
        for n in names
    ]


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _opened_zip(file: InputFile) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file.rewound())
    except _DAMAGE as error:
        raise file.error(f"it is a damaged zip: {error}") from error
    # zipfile never unpacks more than an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > limits.FILE_BYTES:
        raise file.error(
            f"unpacked, it is larger than the limit of {megabytes(limits.FILE_BYTES)}."
        )
    return archive


def _member(outer: InputFile, name: str, opener: Callable[[], IO[bytes]]) -> InputFile:
    try:
        with opener() as stream:
            copy = spooled(stream)
    except _DAMAGE as error:
        raise outer.error(f"{name} cannot be read: {error}") from error
    copy.seek(0)
    if not outer.folder and copy.read(2) == GZIP_MAGIC:
        raise outer.error(f"{name} is packed again. Archives inside archives are not read.")
    return InputFile(
        f"{outer.name}/{name}", copy, outer.hints, None, outer.holds_targets, outer.holds_output
    )
