"""Several sets of n-grams in one sorted table, where a bit marks each set that has an n-gram."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.text.tokenisers import Tokens

ORDERS = 4
# Rankers store these keys, so neither this number nor the tokens' hashes may change.
_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)


class NgramSets(NamedTuple):
    keys: Array
    marks: Array

    @classmethod
    def of(cls, texts: Iterable[tuple[Tokens, Array]]) -> "NgramSets":
        """From tokenised lines, each with the bits of the sets that it belongs to."""
        parts = [cls(np.zeros(1, np.uint64), np.zeros(1, np.uint8))]
        for tokens, marks in texts:
            parts += [
                _merged(keys, marks[lines].astype(np.uint8)) for keys, lines, _ in ngrams_of(tokens)
            ]
        return _merged(*map(np.concatenate, zip(*parts, strict=True)))

    def matches(self, tokens: Tokens, wanted: Array) -> Array:
        """By set, line and order, the n-grams found. `wanted` has a row of bits for each set."""
        found = np.empty((*wanted.shape, ORDERS))
        for order, (keys, lines, _) in enumerate(ngrams_of(tokens)):
            known, places = search(self.keys, keys)
            marks = self.marks[places]
            lines = lines[known]
            for row, bits in zip(found, wanted, strict=True):
                row[:, order] = np.bincount(lines, marks & bits[lines] > 0, len(bits))
        return found


def search(table: Array, keys: Array) -> tuple[Array, Array]:
    """Which keys a sorted table has, and where."""
    ascending = np.argsort(keys)  # a search in order stays in the processor's cache
    places = np.searchsorted(table, keys[ascending], "right") - 1
    known = table[places] == keys[ascending]
    return ascending[known], places[known]


def ngrams_of(tokens: Tokens) -> Iterator[tuple[Array, Array, Array]]:
    """For each order, the n-grams' keys, lines and last tokens."""
    lines = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
    ends = np.arange(len(lines))
    keys = tokens.ids
    for _ in range(ORDERS):
        yield keys, lines, ends
        longer = ends + 1 < tokens.offsets[lines + 1]
        ends = ends[longer] + 1
        keys = keys[longer]
        lines = lines[longer]
        keys = ((keys << np.uint64(29) | keys >> np.uint64(35)) ^ tokens.ids[ends]) * _MULTIPLIER


def _merged(keys: Array, marks: Array) -> NgramSets:
    ascending = np.argsort(keys)
    keys = keys[ascending]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    return NgramSets(keys[starts], np.bitwise_or.reduceat(marks[ascending], starts))
