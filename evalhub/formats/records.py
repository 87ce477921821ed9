"""What every reader produces, whatever the format."""

from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Literal, NamedTuple

from evalhub.formats.files import InputFile
from scoring.text.languages import same_language, tag_for

Side = Literal["source", "target"]


@dataclass(slots=True)
class Row:
    """One segment. Empty text is absent."""

    source: str = ""
    references: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)
    """By `SYSTEM` or `SYSTEM@VERSION`."""
    document: str = ""
    domain: str = ""
    key: str = ""
    """The file's own id for the segment."""
    line: int | None = None


class Term(NamedTuple):
    source: str
    target: str


@dataclass
class Reading:
    """What the user said about a file, completed by what the file says as it is read."""

    source: str | None = None
    target: str | None = None

    def note_language(self, side: Side, spelling: str | None, file: InputFile) -> None:
        tag, expected = tag_for(spelling or ""), getattr(self, side)
        if tag and expected and not same_language(tag, expected):
            raise file.error(f"its {side} language is {tag}, but {expected} is expected.")
        setattr(self, side, expected or tag)


def reference_name(index: int) -> str:
    """References that have no name of their own are A, B, C and so on."""
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)
