"""Marks of a tokeniser or of escaping, which output should have lost before it is scored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array

_TOKENISED = "Still tokenised", "Detokenise the output"
_ESCAPED = "Still escaped", "Unescape the output"
_TIMES_THE_REFERENCE = 5
"""A mark is the output's own if it is in more than this many times as many segments."""


@dataclass(frozen=True)
class Leftover:
    fault: tuple[str, str]
    """Its name and its cure."""
    description: str
    pattern: str
    """Starts with a rare literal character, which is what makes the search quick."""
    share: float = 0.02
    """Of the segments, from which it is reported."""

    def segments_in(self, text: str) -> int:
        return len(re.findall(f"{self.pattern}[^\0]*", text))


LEFTOVERS = (
    Leftover(_TOKENISED, "BPE's @@", r"@@(?<=[^\s@\0]@@)[ \0]"),
    Leftover(_TOKENISED, "SentencePiece's ▁", "▁"),
    Leftover(_TOKENISED, "WordPiece's ##", r"##(?<=\w ##)\w"),
    Leftover(_TOKENISED, "OpenNMT's ￭", "￭"),
    Leftover(_TOKENISED, "Moses's @-@", "@-@"),
    # Only full stops: French puts a space before other marks, and an ellipsis can have spaces.
    Leftover(_TOKENISED, "a space before the last full stop", r"\.(?<=[^.\0] \.)(?= *\0)", 0.25),
    Leftover(_ESCAPED, "entities such as &quot;", r"&(?:[A-Za-z]{2,8}|#\d+|#[xX][0-9A-Fa-f]+);"),
    Leftover(_ESCAPED, r"escapes such as \n or \"", r"""\\[nrt"']"""),
    Leftover(_ESCAPED, r"escapes such as \u00e9", r"\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2})"),
)


def count(output: Sequence[str], references: Sequence[Sequence[str]]) -> Array:
    """For each leftover, in how many segments the output has it, and in how many a reference."""
    counts = np.zeros((len(LEFTOVERS), 2), int)
    text = _joined(output)
    for row, leftover in zip(counts, LEFTOVERS, strict=True):
        if in_output := leftover.segments_in(text):
            in_references = (leftover.segments_in(_joined(lines)) for lines in references)
            row[:] = in_output, max(in_references, default=0)
    return counts


def notable(counts: Array, segments: int) -> dict[Leftover, int]:
    """From the sum of what `count` gave."""
    return {
        leftover: in_output
        for leftover, (in_output, in_reference) in zip(LEFTOVERS, counts.tolist(), strict=True)
        if in_output >= leftover.share * segments
        and in_output > _TIMES_THE_REFERENCE * in_reference
    }


def _joined(lines: Sequence[str]) -> str:
    """A segment can hold a line break, but never a NUL."""
    return "\0".join(lines) + "\0"


def leftover_warnings(found: dict[Leftover, int], segments: int) -> list[str]:
    """One for each fault."""
    signs: dict[tuple[str, str], list[str]] = {}
    for leftover, marked in found.items():
        sign = f"{leftover.description} in {marked:,} of {segments:,} segments"
        signs.setdefault(leftover.fault, []).append(sign)
    return [
        f"{name}: {', and '.join(listed)}. {cure}, or it may score too low."
        for (name, cure), listed in signs.items()
    ]
