"""What a metric can say of itself: what it reads, what it costs and how it can be set up."""

import math
from dataclasses import dataclass
from enum import StrEnum

from scoring.errors import InputError

Value = str | bool | int | float
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_WANTED = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


class Reads(StrEnum):
    """The texts beside the translation."""

    SOURCE = "source"
    REFERENCE = "reference"
    GLOSSARY = "glossary"


class Cost(StrEnum):
    FREE = "free"
    MODEL = "model"
    PAID = "paid"


@dataclass(frozen=True)
class Setting:
    type: type[Value]
    help: str = ""
    default: Value | None = None
    required: bool = False

    def parse(self, name: str, given: object) -> Value:
        """From JSON's value, or from text as a command or a form has it."""
        try:
            return self._from_text(str(given))
        except (KeyError, ValueError):
            wanted = _WANTED[self.type]
            raise InputError(f"The setting {name} takes {wanted}, not {given!r}.") from None

    def _from_text(self, text: str) -> Value:
        if self.type is bool:
            return _TRUTHS[text.lower()]
        value = self.type(text)
        text.encode()  # refuses half of a surrogate pair
        if "\0" in text:
            raise ValueError
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError
        return value
