"""Array types, and the arithmetic that every metric needs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """Divide, giving 0 where the denominator is 0."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


def sum_by(groups: Array, rows: Array, group_count: int) -> Array:
    """Add up the rows of each group, numbered from 0."""
    return np.column_stack([np.bincount(groups, column, group_count) for column in rows.T])


def offsets_of(lengths: ArrayLike) -> Array:
    """Where consecutive runs of these lengths begin, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
