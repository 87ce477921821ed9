"""The text that a ranker compares documents with: examples, coverage data and language models.

The training documents are dealt into two halves, and a document is compared only with the half that
it is not in. That holds when ranking too, so no document ever meets itself or its reference.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path

import numpy as np

from scoring.arrays import Array
from scoring.ranking.documents import SIDES, Chunk, Side
from scoring.ranking.language_model import LanguageModel
from scoring.ranking.ngram_sets import NgramSets, search
from scoring.ranking.track_record import TrackRecord
from scoring.ranking.training_set import RUNS, TrainingSet
from scoring.testset import Lines, TestSet
from scoring.text.tokenisers import Tokens

TrainingData = Sequence[Mapping[str, Lines]]
"""Corpora, each with its aligned lines by side: `source`, `output` or both."""
# The first half's bits in the n-gram sets. The second's are twice these.
COVERED = 1
GOOD = 4
POOR = 16
EXAMPLES = 100
_EXAMPLE_SHARE = 0.2
_UNSEEN = -1
_IN_OUTSIDE_DATA = RUNS


@dataclass
class Memory:
    sources: Array
    """The sorted keys of the source segments that went into it."""
    origins: Array
    """For each of them its fold, or that it came from outside training data."""
    ngrams: dict[str, NgramSets]
    language_models: dict[str, list[LanguageModel]]
    """By side: one for all documents, or one made from each half."""
    track_record: TrackRecord | None

    def _origins(self, chunk: Chunk) -> Array:
        origins = np.full(len(chunk.positions), _UNSEEN)
        known, places = search(self.sources, chunk.source.keys)
        origins[known] = self.origins[places]
        return origins

    def locate(self, chunk: Chunk) -> tuple[Array, Array]:
        """Which half each segment is compared with, and which units the ranker has seen."""
        origins = self._origins(chunk)
        weights = chunk.source.tokens.lengths
        documents = chunk.documents.layout.documents[chunk.positions]
        documents = documents - documents[0]
        own = weights * ((origins >= 0) & (origins < RUNS))
        first, second = (
            np.bincount(documents, np.where(origins % 2 == half, own, 0)) for half in (0, 1)
        )
        by_chance = np.bincount(documents, chunk.source.keys >> np.uint64(63)) % 2
        halves = np.where(first == second, by_chance, first > second).astype(np.uint8)
        seen = 2 * chunk.sums(np.where(origins != _UNSEEN, weights, 0)) > chunk.sums(weights)
        return halves[documents], seen

    def folds_of(self, chunk: Chunk) -> Array:
        """For each unit, the fold that most of its text was in; negative if most of it is new."""
        votes = np.eye(RUNS + 2)[self._origins(chunk) + 1] * chunk.source.tokens.lengths[:, None]
        return np.asarray(chunk.sums(votes).argmax(axis=1) - 1)


def build(
    training: TrainingSet,
    outside: TrainingData,
    given: Mapping[str, LanguageModel],
    folder: Path,
) -> Memory:
    """A side with no `outside` training data uses the training documents' own text."""
    halves = training.folds % 2
    examples = _example_marks(training.centred, halves)
    known = {
        0: 0,
        **dict(zip(training.keys.tolist(), training.folds[training.unit_of], strict=True)),
    }
    targets = chain(training.text("output"), training.text("output", human=True))
    labelled = np.concatenate([training.keys, *(text.keys for text, _ in targets)])
    ngrams = {}
    models = {}
    for side in SIDES:
        own = list(training.text(side, human=True))
        other = _Outside(outside, side, labelled)
        marked = [(text.tokens, examples[units]) for text, units in training.text(side)]
        if other.has_text():
            ngrams[side] = NgramSets.of(chain(marked, other.marked()))
            sources = [other.lines()]
            known |= dict.fromkeys(other.line_keys() if side == "source" else (), _IN_OUTSIDE_DATA)
        else:
            covered = [(text.tokens, COVERED << halves[units]) for text, units in own]
            ngrams[side] = NgramSets.of(marked + covered)
            sources = [_lines_of_half(own, halves == half) for half in (0, 1)]
        models[side] = [given[side]] if side in given else _estimated(sources, folder, side)
    keys = sorted(known)
    origins = np.array([known[key] for key in keys], np.int8)
    return Memory(np.array(keys, np.uint64), origins, ngrams, models, TrackRecord.of(training))


def _estimated(sources: list[Iterator[str]], folder: Path, side: str) -> list[LanguageModel]:
    return [
        LanguageModel.estimate(lines, folder / f"{side}-{number}.arpa")
        for number, lines in enumerate(sources)
    ]


def _example_marks(labels: Array, halves: Array) -> Array:
    """Each half is the other's development split, whose best and worst are the examples."""
    marks = np.zeros(len(labels), np.uint8)
    for half in (0, 1):
        members = np.flatnonzero((halves == half) & ~np.isnan(labels))
        ranked = members[np.argsort(labels[members], kind="stable")]
        count = min(EXAMPLES, max(1, round(_EXAMPLE_SHARE * len(ranked))))
        marks[ranked[-count:]] |= GOOD << half
        marks[ranked[:count]] |= POOR << half
    return marks


def _lines_of_half(own: list[tuple[Side, Array]], in_half: Array) -> Iterator[str]:
    return (line for text, units in own for line in compress(text.spaced, in_half[units]))


class _Outside:
    """One side of the training data, less any row with a line that the ranker learns from."""

    def __init__(self, corpora: TrainingData, side: str, labelled: Array) -> None:
        self.corpora = [one for one in corpora if side in one]
        self.side = side
        self.labelled = labelled

    def _batches(self) -> Iterator[tuple[Side, Array]]:
        for columns in self.corpora:
            layout = TestSet(list(columns.values()))
            for positions in layout.batches:
                texts = dict(
                    zip(columns, map(Side, layout.read_references(positions)), strict=True)
                )
                shared = [x.texts.present & np.isin(x.keys, self.labelled) for x in texts.values()]
                yield texts[self.side], texts[self.side].texts.present & ~np.any(shared, axis=0)

    def has_text(self) -> bool:
        return any(kept.any() for _, kept in self._batches())

    def lines(self) -> Iterator[str]:
        return (line for text, kept in self._batches() for line in compress(text.spaced, kept))

    def line_keys(self) -> list[int]:
        return [key for text, kept in self._batches() for key in text.keys[kept].tolist()]

    def marked(self) -> Iterator[tuple[Tokens, Array]]:
        return ((text.tokens, kept * 3 * COVERED) for text, kept in self._batches())
