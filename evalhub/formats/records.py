"""What every reader produces, whatever the format."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from string import ascii_uppercase
from typing import Literal, NamedTuple

from evalhub.formats.files import InputFile
from scoring.text.languages import same_language, split_pair, tag_for

Side = Literal["source", "target"]
UNNAMED_SYSTEM = "MT"
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)


@dataclass(slots=True)
class Row:
    """One segment. Empty text is absent, and any text may carry inline codes (`with_codes`)."""

    source: str = ""
    references: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)
    """By `SYSTEM` or `SYSTEM@VERSION`."""
    document: str = ""
    domain: str = ""
    key: str = ""
    """The file's own id for the segment."""
    line: int | None = None
    humans: Sequence[str] = ()
    """The translations that people made."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Its other columns, such as a customer or a length limit."""
    excluded: bool = False
    """Whether it is kept out of scores."""


class Term(NamedTuple):
    source: str
    target: str


class Column(NamedTuple):
    heading: str
    role: str
    """As `--column` takes it, or empty if the column is not used."""
    version: str = ""
    """Whose output it is, if it is a translation."""


@dataclass
class Reading:
    """The languages that are expected, completed by what the files say as they are read."""

    source: str | None = None
    target: str | None = None
    columns: list[Column] = field(default_factory=list)
    """Of the latest table."""
    notices: dict[str, None] = field(default_factory=dict)
    """What was left out or assumed, each said once."""
    left_out: dict[str, list[int]] = field(default_factory=dict)
    """By a file's name, the places from 1 of the rows that it marks as bad. They are no segments,
    but output that was made from the whole file has a line for each."""
    carries_codes: set[str] = field(default_factory=set)
    """The names of the files whose format has inline codes, so that one which is absent is lost."""
    has_judgments: bool = False
    """Whether a corpus's file holds those too."""
    version: str = ""
    """The `SYSTEM@VERSION` whose output is wanted, which a column may be headed by."""

    @classmethod
    def of_pair(cls, languages: str) -> "Reading":
        """From a pair such as de-en, which may be empty."""
        return cls(*split_pair(languages)) if languages else cls()

    def has_codes(self, file: InputFile, translation: str) -> bool:
        """EvalHub's own export says it of each translation, and other files of all."""
        return not self.carries_codes.isdisjoint([file.name, f"{file.name}/{translation}"])

    def notice(self, file: InputFile, message: str) -> None:
        self.notices[f"{file.name}: {message}"] = None

    def note_language(self, side: Side, spelling: str | None, file: InputFile) -> None:
        tag = tag_for(spelling or "")
        expected = getattr(self, side)
        if tag and expected and not same_language(tag, expected):
            raise file.error(f"its {side} language is {tag}, but {expected} is expected.")
        setattr(self, side, expected or tag)


def reference_name(index: int) -> str:
    """References that have no name of their own are A, B, C and so on."""
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)


def free_reference_name(taken: Container[str]) -> str:
    return next(name for name in map(reference_name, count()) if name not in taken)


def are_numbers(texts: Iterable[str]) -> bool:
    """Whether a column's first texts are scores or labels. One alone could be a translation."""
    filled = [text.strip() for text in texts if text.strip()]
    return len(filled) > 1 and all(_NUMBER.fullmatch(text) for text in filled)


def are_words(texts: Iterable[str]) -> bool:
    """Whether most of them have a letter, so that numbers cannot be their translations."""
    has_letter = [any(map(str.isalpha, text)) for text in texts if text.strip()]
    return sum(has_letter) > len(has_letter) / 2


def is_storable(text: str) -> bool:
    """PostgreSQL takes neither NUL nor half of a surrogate pair."""
    try:
        return b"\0" not in text.encode()
    except UnicodeEncodeError:
        return False
