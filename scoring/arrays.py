"""Array types, and the arithmetic that every metric needs."""

from collections.abc import Iterable, Sequence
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


def tally(parts: Iterable[Sequence[Any]], width: int) -> tuple[Array, Array]:
    """Sums by key over parts that each hold keys, then `width` columns or constants.

    It gives the distinct keys in order, and a row of sums for each column.
    """
    held: list[Sequence[Array]] = [[np.empty(0, int), *np.empty((width, 0))]]
    for part in parts:
        held.append(_merged([np.broadcast_arrays(*part)]))
        if sum(len(one[0]) for one in held) > 2 * len(held[0][0]):  # so that merging stays linear
            held = [_merged(held)]
    keys, *sums = _merged(held)
    return keys, np.array(sums, float)


def _merged(parts: Sequence[Sequence[Array]]) -> list[Array]:
    keys, *columns = map(np.concatenate, zip(*parts, strict=True))
    distinct, groups = np.unique(keys, return_inverse=True)
    return [distinct, *(np.bincount(groups, column, len(distinct)) for column in columns)]
