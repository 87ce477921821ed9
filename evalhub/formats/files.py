"""A named file, from a path, standard input or an upload, and its text."""

import codecs
import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

import chardet

from evalhub.formats import limits
from scoring import InputError

_SAMPLE_BYTES = 200_000
_CHUNK_BYTES = 1 << 18
# ASCII can look like these by accident, and nobody saves translations in them.
_UNLIKELY_ENCODINGS = ("utf-7", "hz")


@dataclass
class InputFile:
    name: str
    stream: IO[bytes]
    """Seekable, so that the file can be read more than once."""

    def __post_init__(self) -> None:
        if self.stream.seek(0, io.SEEK_END) > limits.FILE_BYTES:
            raise self.error(f"it is larger than the limit of {limits.FILE_BYTES // 1024**3} GB.")

    @classmethod
    def open(cls, path: str | Path) -> "InputFile":
        """`-` is standard input."""
        try:
            stream: IO[bytes] = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if not stream.seekable():
            pipe, stream = stream, tempfile.TemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(pipe, stream)
        return cls("standard input" if path == "-" else str(path), stream)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream

    def chunks(self) -> Iterator[str]:
        """The text, piece by piece. Bytes that are not text are refused, with their line."""
        encoding, line = self._encoding(), 1
        decoder, stream = codecs.getincrementaldecoder(encoding)(), self.rewound()
        for data in chain(iter(lambda: stream.read(_CHUNK_BYTES), b""), [b""]):
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += data.count(b"\n", 0, getattr(error, "start", 0))
                raise self.error(f"it is not {encoding} text like the rest.", line) from error
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise self.error("it has a NUL byte, which text cannot hold.", line)
            line += text.count("\n")
            yield text

    def _encoding(self) -> str:
        found = chardet.detect(
            self._sample(), exclude_encodings=_UNLIKELY_ENCODINGS, prefer_superset=True
        )
        return found["encoding"] or "utf-8"

    def _sample(self) -> bytes:
        """From the first block that is not ASCII, since all encodings agree before it."""
        stream = self.rewound()
        while (block := stream.read(4096)) and block.isascii():
            pass
        return block + (stream if block else self.rewound()).read(_SAMPLE_BYTES)

    def lines(self, longest: int = limits.SEGMENT_CHARACTERS) -> Iterator[str]:
        """The lines without their endings. U+2028 and its like stay inside a line."""
        rest, count, ending = "", 0, ""
        for text in self.chunks():
            ending = ending or ("\r" if "\r" in text and "\n" not in text else "\n")
            *lines, rest = (rest + text).replace("\r\n", "\n").split(ending)
            if max(map(len, [rest, *lines])) > longest:
                line = count + 1 + [len(x) > longest for x in [*lines, rest]].index(True)
                raise self.error(f"it is longer than the limit of {longest:,} characters.", line)
            count += len(lines)
            yield from lines
        if rest:
            yield rest.removesuffix("\r")
