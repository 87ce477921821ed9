"""What is resampled: whole documents where there are enough real ones, else segments."""

from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, sum_by
from scoring.testset import TestSet

MIN_DOCUMENTS = 6
"""Swapping fewer whole documents cannot give a p below 0.05, however large the difference."""
MAX_UNITS = 2000
"""More units are pooled at random into this many. Sums of independent units are independent, so
intervals and tests hold, and their cost stops growing with the corpus."""
RULE = f"documents from {MIN_DOCUMENTS}, pooled into {MAX_UNITS}"
"""Sums by unit can be paired only with others that were made by the same rule."""


@dataclass(frozen=True)
class Units:
    kind: str
    """`documents` or `segments`."""
    count: int
    positions: Array
    """The segments that take part, in ascending order."""
    indices: Array
    """The unit of each of them."""
    few_documents: int = 0
    """How many real documents there are, if too few to resample. A test then says nothing about
    other documents."""

    def totals(self, statistics: Array, positions: Array) -> Array:
        """Sum, by unit, the statistics of the segments at these positions."""
        rows = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
        mine = self.positions[rows] == positions
        return sum_by(self.indices[rows[mine]], statistics[mine], self.count)


def units_by_scope(testset: TestSet) -> dict[object, Units]:
    """The units of the whole test set, under `None`, and of each domain that has a reference."""
    return testset.shared(Units, lambda: scopes_of(testset, testset.scored))


def scopes_of(testset: TestSet, scored: Array) -> dict[object, Units]:
    """The same for the segments that `scored` marks."""
    scopes: dict[object, Array] = {None: np.flatnonzero(scored)}
    for index, domain in enumerate(testset.domain_names):
        scopes[domain] = np.flatnonzero(scored & (testset.domains == index))
    return {
        scope: units_of(found, testset.documents[found], testset.real_documents)
        for scope, found in scopes.items()
        if len(found)
    }


def units_of(positions: Array, in_documents: Array, real_documents: bool) -> Units:
    documents, indices = np.unique(in_documents, return_inverse=True)
    kind = "documents"
    count = len(documents)
    few_documents = count if real_documents and count < MIN_DOCUMENTS else 0
    if few_documents or not real_documents:
        kind = "segments"
        count = len(positions)
        indices = np.arange(count)
    if count > MAX_UNITS:
        # Totals are stored and paired later, and only RandomState's stream is frozen by NumPy.
        indices = np.random.RandomState(0).permutation(count)[indices] % MAX_UNITS
    return Units(kind, min(count, MAX_UNITS), positions, indices, few_documents)


def only_on(few_documents: int) -> str:
    """The words that limit a finding to documents that are too few to speak for others."""
    return (
        "on this one document only"
        if few_documents == 1
        else f"on these {few_documents} documents only"
    )


def few_documents_note(few_documents: int) -> str:
    return (
        f"Intervals and tests hold {only_on(few_documents)}. "
        f"It takes {MIN_DOCUMENTS} documents to speak for others."
    )
