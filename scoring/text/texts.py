"""A column of lines that remembers how it was tokenised."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from scoring.arrays import Array
from scoring.text.tokenisers import Tokeniser, Tokens


class Texts:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._tokens: dict[Tokeniser, Tokens] = {}

    def tokens(self, tokeniser: Tokeniser) -> Tokens:
        if tokeniser not in self._tokens:
            self._tokens[tokeniser] = tokeniser(self.lines)
        return self._tokens[tokeniser]

    @cached_property
    def lowered(self) -> "Texts":
        return Texts([line.lower() for line in self.lines])

    @cached_property
    def present(self) -> Array:
        """Which lines are not blank."""
        return np.fromiter(map(bool, map(str.strip, self.lines)), np.bool_, len(self.lines))


def to_nfc(lines: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", line) for line in lines]
