"""What is resampled: whole documents where there are enough real ones, else segments."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, sum_by
from scoring.testset import TestSet

MIN_DOCUMENTS = 20
MAX_UNITS = 2000
"""More units are pooled at random into this many. Sums of independent units are independent, so
intervals and tests hold, and their cost stops growing with the corpus."""


@dataclass(frozen=True)
class Units:
    kind: str
    """`documents` or `segments`."""
    count: int
    positions: Array
    """The segments that take part, in ascending order."""
    indices: Array
    """The unit of each of them."""

    def totals(self, statistics: Array, positions: Array) -> Array:
        """Sum, by unit, the statistics of the segments at these positions."""
        rows = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
        mine = self.positions[rows] == positions
        return sum_by(self.indices[rows[mine]], statistics[mine], self.count)


def units_by_scope(testset: TestSet) -> dict[object, Units]:
    """The units of the whole test set, under `None`, and of each domain that has a reference."""
    return testset.shared(Units, lambda: _units_by_scope(testset))


def _units_by_scope(testset: TestSet) -> dict[object, Units]:
    scopes: dict[object, Array] = {None: np.flatnonzero(testset.scored)}
    for index, domain in enumerate(testset.domain_names):
        scopes[domain] = np.flatnonzero(testset.scored & (testset.domains == index))
    return {
        scope: units_of(found, testset.documents[found], testset.real_documents)
        for scope, found in scopes.items()
        if len(found)
    }


def units_of(positions: Array, in_documents: Array, real_documents: bool) -> Units:
    documents, indices = np.unique(in_documents, return_inverse=True)
    kind, count = "documents", len(documents)
    if not real_documents or count < MIN_DOCUMENTS:
        kind, count, indices = "segments", len(positions), np.arange(len(positions))
    if count > MAX_UNITS:
        # Totals are stored and paired later, and only RandomState's stream is frozen by NumPy.
        indices = np.random.RandomState(0).permutation(count)[indices] % MAX_UNITS
    return Units(kind, min(count, MAX_UNITS), positions, indices)
