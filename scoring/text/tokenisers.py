"""Tokenisers as tables of character kinds, which one compiled scanner applies."""

import string
import sys
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, offsets_of
from scoring.errors import InputError
from scoring.text.kinds import ALONE, DASH, EDGE, POINT, SPACE, UNSEEN, WORD
from scoring.text.languages import UNSPACED_CHARACTER

Rewrite = Callable[[Sequence[str]], Sequence[str]]
_PIECE = 30_000
"""Characters scanned at a time. Larger buffers are fresh pages, which cost more than the scan."""


class Tokens(NamedTuple):
    """The tokens of many lines, end to end. Equal tokens have equal ids."""

    ids: Array
    offsets: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)


class Tokeniser:
    def __init__(
        self,
        kind_of: Callable[[str], int],
        rewrite: Rewrite | None = None,
        *,
        padded: bool = True,
        signature: str = "",
    ) -> None:
        self.kind_of = kind_of
        self.rewrite = rewrite
        self.padded = padded
        self.signature = signature

    @cached_property
    def _kinds(self) -> Array:
        """Filled as characters appear: classifying all of Unicode would take a second."""
        return np.full(sys.maxunicode + 1, UNSEEN, np.uint8)

    def __call__(self, lines: Sequence[str]) -> Tokens:
        if self.rewrite:
            lines = self.rewrite(lines)
        bounds = offsets_of(np.fromiter(map(len, lines), np.int64, len(lines)))
        lengths = np.empty(len(lines), np.int64)
        parts = [np.empty(0, np.uint64)]
        cuts = np.searchsorted(bounds, np.arange(0, bounds[-1] + 1, _PIECE)).tolist()
        for start, stop in pairwise([*cuts, len(lines)]):
            text = "".join(lines[start:stop])
            parts.append(self._scan(text, bounds[start : stop + 1], lengths[start:stop]))
        return Tokens(np.concatenate(parts), offsets_of(lengths))

    def _scan(self, text: str, bounds: Array, lengths: Array) -> Array:
        from scoring.text.scanner import scan

        codes = np.array([text]).view(np.uint32)  # NumPy holds text as UTF-32
        ids = np.empty(len(codes), np.uint64)
        while (count := scan(codes, bounds, self._kinds, self.padded, ids, lengths)) < 0:
            self._learn(codes)
        return ids[:count].copy()

    def _learn(self, codes: Array) -> None:
        for code in set(codes[self._kinds[codes] == UNSEEN].tolist()):
            self._kinds[code] = SPACE if chr(code).isspace() else self.kind_of(chr(code))


def _kind_in_13a(character: str) -> int:
    if character in ".,":
        return POINT
    if character == "-":
        return DASH
    return ALONE if character in string.punctuation and character != "'" else WORD


def _kind_in_zh(character: str) -> int:
    from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

    return ALONE if TokenizerZh._is_chinese_char(character) else _kind_in_13a(character)


def _kind_in_plain_words(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] not in "LM" and category != "Nd":
        return SPACE
    return ALONE if UNSPACED_CHARACTER.match(character) else WORD


# In 13a's order, which matters: "&amp;lt;" becomes "<".
_MARKUP = {"<skipped>": "", "-\n": "", "&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}


def _undo_markup(line: str) -> str:
    line = line.rstrip()
    for markup, text in _MARKUP.items():
        line = line.replace(markup, text)
    return line


def _without_markup(lines: Sequence[str]) -> list[str]:
    return [_undo_markup(x) if "&" in x or "<" in x or "\n" in x else x for x in lines]


def split_by(tokenise: Callable[[str], str], signature: str = "") -> Tokeniser:
    """A tokeniser from a function that puts spaces between a line's tokens."""
    return Tokeniser(
        lambda _: WORD, lambda lines: [tokenise(x.rstrip()) for x in lines], signature=signature
    )


WHITESPACE = Tokeniser(lambda _: WORD, signature="none")
CHARACTERS = Tokeniser(lambda _: ALONE, signature="char")
CHRF_WORDS = Tokeniser(lambda character: EDGE if character in string.punctuation else WORD)
PLAIN_WORDS = Tokeniser(_kind_in_plain_words, signature="words")
_COMPILED = {
    "13a": Tokeniser(_kind_in_13a, _without_markup, signature="13a"),
    "zh": Tokeniser(_kind_in_zh, padded=False, signature="zh"),
    "char": CHARACTERS,
    "none": WHITESPACE,
}


@cache
def bleu_tokeniser(name: str) -> Tokeniser:
    if name in _COMPILED:
        return _COMPILED[name]
    from sacrebleu.metrics import BLEU

    try:
        tokenise = BLEU(tokenize=name).tokenizer
    except (ImportError, RuntimeError, OSError) as error:  # an extra or a model is missing
        reason = " ".join(str(error).split())
        raise InputError(f"The tokeniser {name} is not available: {reason}") from error
    return split_by(tokenise, tokenise.signature())
