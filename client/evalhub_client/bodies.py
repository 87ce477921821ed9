"""What a request sends: JSON, or a form whose files are read as they go."""

import gzip
import io
import json
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

from evalhub_client.errors import Refused

File = str | os.PathLike[str] | IO[bytes]
"""A path of a file or a folder, `-` for standard input, or a file that is open in binary."""
FOLDER_MARK = b"folder"
"""The comment of a zip that stands for a folder, which is one even if it holds a single file."""
_CHUNK_BYTES = 1 << 20


class Upload(NamedTuple):
    name: str
    stream: IO[bytes]
    """Seekable, so that it can be measured and sent again."""


class Body:
    def __init__(self, content_type: str, parts: list[bytes | IO[bytes]]) -> None:
        self.content_type = content_type
        self._parts = parts
        self._sizes = [
            len(part) if isinstance(part, bytes) else part.seek(0, io.SEEK_END) for part in parts
        ]
        self.length = sum(self._sizes)

    def chunks(self) -> Iterator[bytes]:
        for part, size in zip(self._parts, self._sizes, strict=True):
            if isinstance(part, bytes):
                yield part
                continue
            part.seek(0)
            while size:
                if not (data := part.read(min(size, _CHUNK_BYTES))):
                    raise Refused("A file became shorter while it was being sent.")
                size -= len(data)
                yield data


def json_body(values: Mapping[str, Any]) -> Body:
    return Body("application/json", [json.dumps(values, default=str).encode()])


def form_body(values: Mapping[str, Any]) -> Body:
    boundary = os.urandom(16).hex()
    parts: list[bytes | IO[bytes]] = []
    for name, given in values.items():
        for value in given if isinstance(given, list) else [given]:
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"'
            if isinstance(value, Upload):
                head += f'; filename="{_in_header(value.name)}"'
            content = value.stream if isinstance(value, Upload) else _as_text(value).encode()
            parts += [f"{head}\r\n\r\n".encode(), content, b"\r\n"]
    parts.append(f"--{boundary}--\r\n".encode())
    return Body(f"multipart/form-data; boundary={boundary}", parts)


def _as_text(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool | dict) else str(value)


def _in_header(name: str) -> str:
    return "".join(c if c.isprintable() and c not in '"\\' else "_" for c in name)


def upload_of(file: File, closing: ExitStack) -> Upload:
    if not isinstance(file, str | os.PathLike):
        name = getattr(file, "name", None)
        return Upload(
            Path(name).name if isinstance(name, str) else "file", _seekable(file, closing)
        )
    if file == "-":
        return Upload("standard input", _seekable(sys.stdin.buffer, closing))
    path = Path(file)
    try:
        if path.is_dir():
            return Upload(path.resolve().name, _zipped(path, closing))
        return Upload(path.name, _seekable(closing.enter_context(path.open("rb")), closing))
    except (OSError, EOFError) as error:
        raise Refused(
            f"Cannot read {file}: {getattr(error, 'strerror', None) or error}."
        ) from error


def _seekable(stream: IO[bytes], closing: ExitStack) -> IO[bytes]:
    if isinstance(stream, io.TextIOBase):
        raise Refused('Open a file in binary, with "rb", or give its path.')
    if stream.seekable():
        return stream
    copy = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy, _CHUNK_BYTES)
    return copy


def _zipped(folder: Path, closing: ExitStack) -> IO[bytes]:
    """Without hidden files, such as a repository's, which would not be read."""
    packed = closing.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = FOLDER_MARK
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if not path.is_file() or any(part.startswith(".") for part in name.parts):
                continue
            # The server reads no archive inside another.
            with (
                gzip.open(path) if path.suffix == ".gz" else path.open("rb") as content,
                archive.open(name.as_posix().removesuffix(".gz"), "w", force_zip64=True) as member,
            ):
                shutil.copyfileobj(content, member, _CHUNK_BYTES)
    return packed
