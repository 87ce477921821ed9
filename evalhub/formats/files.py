"""A named file, from a path, standard input or an upload, and its text."""

import codecs
import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, TypeVar

import chardet

from evalhub.formats import binaries, limits, mixed_encodings
from evalhub.formats.hints import Hints
from scoring import InputError

T = TypeVar("T")
GZIP_MAGIC = b"\x1f\x8b"
_SAMPLE_BYTES = 200_000
_CHUNK_BYTES = 1 << 18
# Those that translations are saved in. Offered every encoding, chardet takes a short Windows file
# for an old Macintosh one.
_ENCODINGS = [
    *["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
    *[f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))],
    *["iso8859-1", "iso8859-2", "iso8859-5", "iso8859-7", "iso8859-15", "koi8-r", "koi8-u"],
    *["shift_jis", "euc-jp", "iso-2022-jp", "euc-kr", "gb18030", "big5", "ascii"],
]


@dataclass
class InputFile:
    name: str
    stream: IO[bytes]
    """Seekable, so that the file can be read more than once."""
    hints: Hints = field(default_factory=Hints)
    folder: Path | None = None
    """Set, with an empty stream, if this is a folder."""
    holds_targets: bool = False
    """Whether its text, where nothing says which side it is, is in the target language."""
    holds_output: bool = False
    """Whether it is read for a system's output, so that a target counts whatever its state."""

    def __post_init__(self) -> None:
        self.suffix = PurePath(self.name.lower().removesuffix(".gz")).suffix
        self.size = self._measured("it is")
        if self.rewound().read(2) == GZIP_MAGIC:
            self.stream = gzip.GzipFile(fileobj=self.rewound(), mode="rb")  # type: ignore[assignment]
            try:
                self.size = self._measured(
                    "unpacked, it is", self.stream.seek(limits.FILE_BYTES + 1)
                )
            except (OSError, EOFError, zlib.error) as error:
                raise self.error(f"it is a damaged gzip file: {error}") from error

    def _measured(self, subject: str, size: int | None = None) -> int:
        size = self.stream.seek(0, io.SEEK_END) if size is None else size
        if size > limits.FILE_BYTES:
            raise self.error(f"{subject} larger than the limit of {megabytes(limits.FILE_BYTES)}.")
        return size

    @classmethod
    def open(cls, path: str | Path, hints: Hints | None = None) -> "InputFile":
        """A file, a folder, or `-` for standard input."""
        name = "standard input" if path == "-" else str(path)
        hints = hints or Hints()
        if path != "-" and Path(path).is_dir():
            return cls(name, io.BytesIO(), hints, Path(path))
        try:
            stream: IO[bytes] = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        return cls(name, stream if stream.seekable() else spooled(stream), hints)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream

    def chunks(self) -> Iterator[str]:
        """The text, piece by piece. Bytes that are not text are refused, with their line."""
        encoding = self.encoding
        line = 1
        decoder = codecs.getincrementaldecoder(encoding)()
        for offset in range(0, self.size + _CHUNK_BYTES, _CHUNK_BYTES):
            self.stream.seek(min(offset, self.size))  # another pass may have moved it
            data = self.stream.read(_CHUNK_BYTES)
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += data.count(b"\n", 0, getattr(error, "start", 0))
                raise self.error(f"it is not {encoding} text like the rest.", line) from error
            if not (self.hints.encoding or encoding.lower().startswith("utf")):
                self._refuse_mixed(data, line)
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise self.error("it has a NUL byte, which text cannot hold.", line)
            line += text.count("\n")
            yield text if offset else text.removeprefix("\ufeff")

    def _refuse_mixed(self, data: bytes, line: int) -> None:
        before = mixed_encodings.lines_before_mixture(data, self.encoding)
        if before is not None:
            cause = "the file mixes UTF-8 with another encoding. Save it as UTF-8."
            raise self.error(cause, line + before)

    def whole_text(self) -> str:
        if self.size > limits.IN_MEMORY_BYTES:
            limit = megabytes(limits.IN_MEMORY_BYTES)
            raise self.error(f"it is larger than the limit of {limit} for its format.")
        return "".join(self.chunks()).replace("\r\n", "\n")

    @cached_property
    def encoding(self) -> str:
        if cause := binaries.why_not_text(self.stream, self.suffix):
            raise self.error(cause)
        if self.hints.encoding:
            try:
                "a".encode(self.hints.encoding)
            except (LookupError, ValueError) as error:
                raise InputError(f"Unknown encoding {self.hints.encoding!r}.") from error
            return self.hints.encoding
        found = chardet.detect(self._sample(), include_encodings=_ENCODINGS, prefer_superset=True)
        return found["encoding"] or "utf-8"

    def _sample(self) -> bytes:
        """Leaves out the ASCII after the first block, since all encodings agree on it."""
        stream = self.rewound()
        start = block = stream.read(4096)
        while block.isascii() and (block := stream.read(4096)):
            pass
        return start + (block if block is not start else b"") + stream.read(_SAMPLE_BYTES)

    def lines(self, longest: int = limits.SEGMENT_CHARACTERS) -> Iterator[str]:
        """The lines without their endings. U+2028 and its like stay inside a line."""
        rest = ""
        count = 0
        ending = ""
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

    @cached_property
    def line_count(self) -> int:
        count = sum(1 for _ in islice(self.lines(), limits.CORPUS_SEGMENTS + 1))
        if count > limits.CORPUS_SEGMENTS:
            raise self.error(f"it passes the limit of {limits.CORPUS_SEGMENTS:,} segments.")
        return count


def unequal_lengths(counts: dict[str, int]) -> InputError:
    listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
    return InputError(f"The files must have the same number of lines, but {listed}.")


def spooled(stream: IO[bytes]) -> IO[bytes]:
    """A seekable copy, which stops just past the size limit."""
    copy = tempfile.SpooledTemporaryFile(limits.MEGABYTE)  # noqa: SIM115
    while copy.tell() <= limits.FILE_BYTES and (data := stream.read(_CHUNK_BYTES)):
        copy.write(data)
    return copy


def megabytes(size: int) -> str:
    return f"{size // limits.MEGABYTE:,} MB"


def limited(file: InputFile, rows: Iterable[tuple[int, T]], most: int) -> Iterator[tuple[int, T]]:
    """Rows with their lines. The headings do not count."""
    for row in rows:
        if row[0] - 1 > most:
            raise file.error(f"it passes the limit of {most:,} rows.", row[0])
        yield row
