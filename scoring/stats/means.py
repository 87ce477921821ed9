"""Human scores as additive statistics, so that metrics' intervals and tests serve them too."""

from collections.abc import Iterable

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Aggregate


class Mean(Aggregate):
    """Statistics: the sum of the items' scores, and their number."""

    def __init__(self, higher_is_better: bool = True) -> None:
        self.higher_is_better = higher_is_better

    def score(self, totals: Array) -> Array:
        return ratio(totals[..., 0], totals[..., 1])


def item_means(parts: Iterable[tuple[Array, Array]], item_count: int) -> Array:
    """`Mean`'s statistics for each item, its judgments averaged first; 0, 0 if it has none.

    A part holds judgments' items and values.
    """
    sums, counts = np.zeros((2, item_count))
    for items, values in parts:
        np.add.at(sums, items, values)
        np.add.at(counts, items, 1)
    return np.column_stack([ratio(sums, counts), counts > 0])
