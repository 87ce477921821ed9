"""Plain text with several references or systems on each line, between tabs, as sacrebleu has it."""

import tempfile
from dataclasses import replace
from itertools import islice
from statistics import median_low
from typing import IO

from evalhub.formats import limits
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.readers import unwrapped

_SAMPLE_LINES = 1000
_MOST_FIELDS = 200  # each takes an open file


def fields_in(file: InputFile) -> int:
    """How many texts a line seems to hold. Tabs in only some lines are part of the text."""
    file = unwrapped(file)
    if format_of(file) != "text":
        return 1
    sample = islice(filter(str.strip, file.lines(limits.LINE_CHARACTERS)), _SAMPLE_LINES)
    counts = []
    separates = False
    for line in sample:
        counts.append(line.count("\t") + 1)
        separates |= "\t" in line.strip()  # and does not only indent or end the line
    return median_low(counts) if separates else 1


def split_references(file: InputFile, count: int) -> list[InputFile]:
    """As in sacrebleu, the last reference keeps any further tabs."""
    return _split(file, count, count - 1, f"-nr asks for {count} references")


def split_systems(file: InputFile, count: int) -> list[InputFile]:
    return _split(file, count, -1, f"other lines have {count} systems")


def _split(file: InputFile, count: int, most_splits: int, expected: str) -> list[InputFile]:
    if count > _MOST_FIELDS:
        raise file.error(f"it passes the limit of {_MOST_FIELDS} texts on a line.")
    file = unwrapped(file)
    columns: list[IO[bytes]] = [tempfile.TemporaryFile() for _ in range(count)]  # noqa: SIM115
    for number, line in enumerate(file.lines(limits.LINE_CHARACTERS), 1):
        fields = line.split("\t", most_splits) if line.strip() else [""] * count
        if len(fields) < count or "".join(fields[count:]).strip():
            raise file.error(f"{expected} between tabs, but this one has {len(fields)}.", number)
        for column, field in zip(columns, fields, strict=False):
            column.write(f"{field}\n".encode())
    hints = replace(file.hints, format="text", encoding="utf-8")
    return [InputFile(file.name, column, hints) for column in columns]
