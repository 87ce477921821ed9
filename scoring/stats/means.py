"""Human scores as additive statistics, so that metrics' intervals and tests serve them too."""

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Aggregate


class Mean(Aggregate):
    """Statistics: the sum of the items' scores, and their number."""

    def __init__(self, higher_is_better: bool = True) -> None:
        self.higher_is_better = higher_is_better

    def score(self, totals: Array) -> Array:
        return ratio(totals[..., 0], totals[..., 1])


def item_means(items: Array, values: Array, weights: Array, item_count: int) -> Array:
    """`Mean`'s statistics for each item, its judgments averaged first; 0, 0 if it has none."""
    total = np.bincount(items, weights, item_count)
    return np.column_stack(
        [ratio(np.bincount(items, values * weights, item_count), total), total > 0]
    )
