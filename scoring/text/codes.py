"""Inline codes: the tags and placeholders of a translation tool, kept beside the plain text."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple


class Code(NamedTuple):
    at: int
    """How many code points of the plain text come before it."""
    kind: Literal["open", "close", "alone"]
    name: str
    """The same for both ends of a pair, and for one code in a source and in its translation."""
    markup: str = ""
    """As its file has it."""

    def __str__(self) -> str:
        shapes = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}
        return shapes[self.kind].format(self.name)


class CodedText(str):
    """Plain text to all that reads text, such as a metric. `codes_of` gives the rest."""

    codes: Sequence[Code]


def with_codes(text: str, codes: Iterable[Code]) -> str:
    """The codes must be in the order of the text.

    >>> text = with_codes("at nine", [Code(3, "open", "1"), Code(7, "close", "1")])
    >>> text == "at nine", [str(code) for code in codes_of(text)]
    (True, ['<1>', '</1>'])
    """
    if not (codes := tuple(codes)):
        return text
    coded = CodedText(text)
    coded.codes = codes
    return coded


def codes_of(text: str) -> Sequence[Code]:
    return text.codes if isinstance(text, CodedText) else ()
