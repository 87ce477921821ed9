"""Writes a language model as ARPA text. Formatting in Python would take longer than estimating."""

from typing import IO

import numpy as np
from numba import njit

from scoring.arrays import Array, offsets_of
from scoring.ranking.kneser_ney import Estimate

_ROWS = 50_000
_NUMBER_BYTES = 12
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write(model: Estimate, file: IO[bytes]) -> None:
    words = [word.encode() for word in model.vocabulary]
    letters = np.frombuffer(b"".join(words), np.uint8)
    sizes = np.array(list(map(len, words)))
    starts = offsets_of(sizes)
    counts = "".join(f"ngram {n}={len(ends)}\n" for n, ends in enumerate(model.ends, 1))
    file.write(f"\\data\\\n{counts}".encode())
    tables = zip(model.ends, model.probabilities, model.backoffs, strict=True)
    for length, (ends, probabilities, backoffs) in enumerate(tables, 1):
        file.write(f"\n\\{length}-grams:\n".encode())
        for first in range(0, len(ends), _ROWS):
            rows = slice(first, first + _ROWS)
            ngrams = model.text[ends[rows, None] + np.arange(1 - length, 1)]
            room = sizes[ngrams].sum() + len(ngrams) * (length + 2 * _NUMBER_BYTES)
            out = np.empty(room, np.uint8)
            used = _format(ngrams, probabilities[rows], backoffs[rows], letters, starts, out)
            file.write(out[:used].data)
    file.write(b"\n\\end\\\n")


@njit(inline="always")
def _put_logarithm(value: float, out: Array, at: int) -> int:
    """As -dd.dddddd."""
    digits = int(-min(max(value, -99.0), 0.0) * 1e6 + 0.5)
    for place in range(9, 0, -1):
        if place != 3:
            out[at + place] = _ZERO + digits % 10
            digits //= 10
    out[at] = _MINUS
    out[at + 3] = _POINT
    return at + 10


@njit(cache=True, nogil=True)
def _format(
    ngrams: Array, probabilities: Array, backoffs: Array, letters: Array, starts: Array, out: Array
) -> int:
    at = 0
    for row in range(len(ngrams)):
        at = _put_logarithm(probabilities[row], out, at)
        separator = _TAB
        for word in ngrams[row]:
            out[at] = separator
            separator = _SPACE
            at += 1
            for letter in range(starts[word], starts[word + 1]):
                out[at] = letters[letter]
                at += 1
        if len(backoffs) and backoffs[row] < 0:
            out[at] = _TAB
            at = _put_logarithm(backoffs[row], out, at + 1)
        out[at] = _NEWLINE
        at += 1
    return at
