"""Labelled documents from one corpus or several, dealt into folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.arrays import Array, offsets_of, ratio
from scoring.errors import InputError
from scoring.metrics.base import Aggregate
from scoring.ranking.documents import Chunk, Documents, Side
from scoring.stats.means import Mean
from scoring.testset import Lines

RUNS = 10
MIN_DOCUMENTS = 10
MAX_SEGMENTS = 200_000


@dataclass(frozen=True)
class Quality:
    """The true quality of each document, as statistics, so that any set of them has a score."""

    values: Array
    """NaN where it is not known."""
    statistics: Array
    aggregate: Aggregate

    @classmethod
    def of(cls, values: Sequence[float] | Array, higher_is_better: bool = True) -> "Quality":
        """From plain numbers, of which a set's score is the mean."""
        numbers = np.asarray(values, float)
        statistics = np.column_stack([np.nan_to_num(numbers), ~np.isnan(numbers)])
        return cls(numbers, statistics, Mean(higher_is_better))

    @property
    def sign(self) -> int:
        return 1 if self.aggregate.higher_is_better else -1

    def at(self, rows: Array) -> "Quality":
        return Quality(self.values[rows], self.statistics[rows], self.aggregate)

    def overall(self, rows: Array | slice = slice(None)) -> float:
        return float(self.aggregate.score(self.statistics[rows].sum(axis=0)))


@dataclass(frozen=True)
class Labelled:
    documents: Documents
    quality: Quality
    reference: Lines | None = None
    """Human text for the language model and coverage data of the other documents."""


class TrainingSet:
    """Units are numbered through all the corpora, in order."""

    def __init__(self, corpora: Sequence[Labelled]) -> None:
        self.corpora = corpora
        if sum(one.documents.layout.size for one in corpora) > MAX_SEGMENTS:
            raise InputError(f"A ranker can be trained on {MAX_SEGMENTS:,} segments at most.")
        sizes = [len(one.documents) for one in corpora]
        if sizes != [len(one.quality.values) for one in corpora]:
            raise InputError("Give one label for each document.")
        self.starts = offsets_of(sizes)
        self.groups = np.repeat(np.arange(len(sizes)), sizes)
        self.chunks: list[tuple[int, Chunk]] = [
            (index, chunk) for index, one in enumerate(corpora) for chunk in one.documents.chunks()
        ]
        self.keys = np.concatenate([chunk.source.keys for _, chunk in self.chunks])
        self.unit_of = np.concatenate([units for _, units in self.text("source")])
        self.labels = np.concatenate([one.quality.sign * one.quality.values for one in corpora])
        self.known = ~np.isnan(self.labels)
        if (count := len(np.unique(self.folds[self.known]))) < RUNS:
            raise InputError(
                f"A ranker needs at least {MIN_DOCUMENTS} different documents with a label, and "
                f"there are {count}."
            )

    def text(self, side: str, human: bool = False) -> Iterator[tuple[Side, Array]]:
        """Each chunk's text, and the unit of each line. `human` prefers a reference to output."""
        for index, chunk in self.chunks:
            reference = self.corpora[index].reference if human and side == "output" else None
            text = chunk.sides[side] if reference is None else Side(chunk.read(reference))
            yield text, self.starts[index] + chunk.units[chunk.unit_of]

    @cached_property
    def centred(self) -> Array:
        """Labels less their corpus's mean."""
        sums = np.bincount(self.groups, np.nan_to_num(self.labels))
        return np.asarray(
            self.labels - ratio(sums, np.bincount(self.groups, self.known))[self.groups]
        )

    @cached_property
    def folds(self) -> Array:
        """Each corpus is cut into runs of documents, since neighbours often share an article.
        Documents with the same source share a fold, in whichever corpus they are."""
        folds = np.empty(len(self.labels), np.int64)
        dealt = 0
        by_source: dict[int, int] = {}
        for index, one in enumerate(self.corpora):
            span = slice(*self.starts[index : index + 2])
            layout = one.documents.layout
            document_of = np.empty(len(one.documents), np.int64)
            document_of[one.documents.units] = layout.documents
            keys = self._document_keys(index).tolist()
            labelled = np.unique(document_of[self.known[span]]).tolist()
            new = list(dict.fromkeys(keys[at] for at in labelled if keys[at] not in by_source))
            runs = min(RUNS, len(new))
            by_source |= {k: (dealt + n * runs // len(new)) % RUNS for n, k in enumerate(new)}
            folds[span] = np.array([by_source.get(key, key % RUNS) for key in keys])[document_of]
            dealt += runs
        return folds

    def _document_keys(self, index: int) -> Array:
        layout = self.corpora[index].documents.layout
        keys = np.zeros(len(layout.document_names), np.uint64)
        for chunk in (chunk for owner, chunk in self.chunks if owner == index):
            np.add.at(keys, layout.documents[chunk.positions], chunk.source.keys)
        return keys
