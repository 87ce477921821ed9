"""How the engine's words and word pairs have fared against references in the training documents.

Other systems' agreement explains part of whether a reference has an n-gram. What is left over is
the n-gram's merit: a pet phrase that translators never use has little, whoever else shares it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, ratio, sum_by
from scoring.ranking.documents import Chunk, Side
from scoring.ranking.ngram_sets import ngrams_of, search
from scoring.ranking.training_set import TrainingSet
from scoring.text.matching import matched_tokens

_NAMES = ("track record of its words", "track record of its word pairs")
_DOUBT = 5
"""An n-gram counts as if it had also been seen this often with no merit."""


class _Uses(NamedTuple):
    keys: Array
    lines: Array
    ends: Array
    agreement: Array


class TrackRecord(NamedTuple):
    keys: Array
    merits: Array
    """A column from each half."""

    @classmethod
    def of(cls, training: TrainingSet) -> "TrackRecord | None":
        if any(one.reference is None for one in training.corpora):
            return None
        parts = [part for index in range(len(training.corpora)) for part in _fates(training, index)]
        keys, halves, surprises = map(np.concatenate, zip(*parts, strict=True))
        distinct, numbers = np.unique(np.r_[np.uint64(0), keys], return_inverse=True)
        cells = 2 * numbers[1:] + halves
        size = 2 * len(distinct)
        merits = np.bincount(cells, surprises, size) / (np.bincount(cells, minlength=size) + _DOUBT)
        return cls(distinct, merits.reshape(-1, 2).astype(np.float32))

    def features(self, chunk: Chunk, halves: Array) -> Iterator[tuple[str, Array]]:
        for name, uses in zip(_NAMES, _uses(chunk), strict=True):
            found, places = search(self.keys, uses.keys)
            merits = np.zeros((len(uses.keys), 2))
            units = chunk.unit_of[uses.lines]
            merits[found, 0] = self.merits[places, halves[uses.lines[found]]]
            merits[:, 1] = 1
            yield name, 100 * ratio(*sum_by(units, merits, len(chunk.units)).T)


def _matched(chunk: Chunk, other: Side) -> Array:
    return matched_tokens(chunk.output.tokens, other.tokens, len(_NAMES))


def _uses(chunk: Chunk) -> Iterator[_Uses]:
    """By order. An n-gram counts apart when most other systems have it too."""
    tokens = chunk.output.tokens
    votes = np.zeros((len(_NAMES), len(tokens.ids)))
    for other in chunk.pseudo_references:
        votes += _matched(chunk, other) / len(chunk.pseudo_references)
    for order, (keys, lines, ends) in enumerate(islice(ngrams_of(tokens), len(_NAMES))):
        yield _Uses(keys + (votes[order, ends] > 0.5), lines, ends, votes[order, ends])


def _fates(training: TrainingSet, index: int) -> Iterator[tuple[Array, Array, Array]]:
    """One corpus's n-grams by order: their keys, halves, and how much better than expected."""
    orders: list[list[tuple[Array, ...]]] = [[] for _ in _NAMES]
    for chunk in (chunk for owner, chunk in training.chunks if owner == index):
        reference = Side(chunk.read(training.corpora[index].reference or []))
        halves = training.folds[training.starts[index] + chunk.units[chunk.unit_of]] % 2
        for rows, uses, hits in zip(orders, _uses(chunk), _matched(chunk, reference), strict=True):
            columns = uses.keys, halves[uses.lines], uses.agreement, hits[uses.ends]
            rows.append(tuple(column[reference.texts.present[uses.lines]] for column in columns))
    for rows in orders:
        keys, halves, agreement, hits = map(np.concatenate, zip(*rows, strict=True))
        terms = np.column_stack([np.ones(len(keys)), agreement])
        surprises = hits.astype(float)
        for mine in (halves == 0, halves == 1):
            surprises[mine] -= terms[mine] @ np.linalg.lstsq(terms[mine], surprises[mine])[0]
        yield keys, halves, surprises
