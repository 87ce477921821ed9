"""How far judges agree. Ratings come in parts, and only one part is in memory at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, ratio, tally

_NO_SPREAD = 1e-12  # as a share of the sum of squares: what rounding leaves of a constant


class Rated(NamedTuple):
    """An entry for each rating. All the ratings of an item are in the same part."""

    items: Array
    judges: Array
    values: Array


Parts = Iterable[Rated]
"""Read more than once, so not an iterator."""


def dense(labels: Array) -> Array:
    """The labels as numbers from 0."""
    if labels.dtype.kind == "i" and len(labels) and np.ptp(labels) < 4 * len(labels):
        shifted = labels - labels.min()  # close together, so counting beats sorting
        return np.asarray((np.bincount(shifted) > 0).cumsum()[shifted] - 1)
    return np.asarray(np.unique(labels, return_inverse=True)[1])


class JudgeScales:
    """Each judge's mean and standard deviation."""

    def __init__(self, parts: Parts) -> None:
        self.judges, (counts, sums) = tally(((x.judges, 1, x.values) for x in parts), 2)
        self.means = sums / counts
        _, (squares,) = tally(((x.judges, self._deviations(x) ** 2) for x in parts), 1)
        self.spreads = np.sqrt(ratio(squares, counts - 1))

    def _deviations(self, part: Rated) -> Array:
        means = self.means[np.searchsorted(self.judges, part.judges)]
        return np.asarray((part.values - means).round(9))

    def z_scores(self, part: Rated) -> Array:
        """In standard deviations from the judge's mean; 0 for a judge who never varies."""
        spreads = self.spreads[np.searchsorted(self.judges, part.judges)]
        return ratio(self._deviations(part), spreads)


def _pairable(parts: Parts) -> Iterator[Rated]:
    """The ratings of items that have several, with each part's items numbered from 0."""
    for items, judges, values in parts:
        items = dense(items)
        if (kept := np.bincount(items)[items] > 1).any():
            yield Rated(dense(items[kept]), judges[kept], values[kept])


def krippendorff_alpha(parts: Parts) -> dict[str, float | None]:
    """At each level of measurement. None if nothing is rated twice, or nothing varies.

    >>> part = Rated(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([1, 1, 5, 5]))
    >>> krippendorff_alpha([part])
    {'interval': 1.0, 'ordinal': 1.0, 'nominal': 1.0}
    """
    levels = ("interval", "ordinal", "nominal")
    scale, (counts,) = tally(((part.values, 1) for part in _pairable(parts)), 1)
    if len(scale) < 2:
        return dict.fromkeys(levels)
    ranks = counts.cumsum() - counts / 2  # ordinal distance is the distance between mid-ranks

    def disagreement(groups: Array, points: Array, weights: Array) -> Array:
        sums = [_squared_differences(groups, line[points], weights) for line in (scale, ranks)]
        sums.append(_unequal_pairs(groups, points, weights))
        return np.asarray((sums / (np.bincount(groups, weights) - 1)).sum(axis=1))

    observed = sum(
        disagreement(items, np.searchsorted(scale, values), np.ones(len(items)))
        for items, _, values in _pairable(parts)
    )
    expected = disagreement(np.zeros(len(scale), int), np.arange(len(scale)), counts)
    return dict(zip(levels, (1 - observed / expected).tolist(), strict=True))


def _squared_differences(groups: Array, values: Array, weights: Array) -> Array:
    sizes = np.bincount(groups, weights)
    deviations = values - (np.bincount(groups, values * weights) / sizes)[groups]
    return np.asarray(2 * sizes * np.bincount(groups, weights * deviations**2))


def _unequal_pairs(groups: Array, points: Array, weights: Array) -> Array:
    same = dense(groups * (points.max() + 1) + points)
    others = np.bincount(groups, weights)[groups] - np.bincount(same, weights)[same]
    return np.bincount(groups, weights * others)


def weighted_kappa(parts: Parts) -> float | None:
    """Cohen's kappa with quadratic weights, averaged over pairs of judges by shared items."""
    terms = ((pair, 1, x, y, x**2 + y**2, (x - y) ** 2) for pair, x, y in _pairs(parts))
    _, sums = tally(terms, 5)
    shared = sums[0]
    mean_x, mean_y, squares, observed = sums[1:] / sums[0]
    expected = squares - 2 * mean_x * mean_y
    usable = (shared > 1) & (expected > 1e-9)
    if not usable.any():
        return None
    return float(np.average(1 - observed[usable] / expected[usable], weights=shared[usable]))


def _pairs(parts: Parts) -> Iterator[tuple[Array, Array, Array]]:
    """For every two ratings of one item: a key for their two judges, and their values."""
    for part in _pairable(parts):
        order = np.lexsort((part.judges, part.items))
        items, judges, values = (column[order] for column in part)
        for step in range(1, np.bincount(items).max()):
            first = np.flatnonzero(items[step:] == items[:-step])
            yield judges[first] << 32 | judges[first + step], values[first], values[first + step]


def agreement_with_others(parts: Parts) -> dict[int, float]:
    """For each judge, Pearson's r with the mean of the other judges of the same items."""

    def terms(items: Array, judges: Array, x: Array) -> tuple[Array | int, ...]:
        y = (np.bincount(items, x)[items] - x) / (np.bincount(items)[items] - 1)
        return judges, 1, x, y, x * x, y * y, x * y

    judges, (n, x, y, xx, yy, xy) = tally((terms(*part) for part in _pairable(parts)), 6)
    own = xx - x * x / n
    others = yy - y * y / n
    usable = (n > 2) & (own > _NO_SPREAD * xx) & (others > _NO_SPREAD * yy)
    found = (xy - x * y / n)[usable] / np.sqrt((own * others)[usable])
    return dict(zip(judges[usable].tolist(), found.clip(-1, 1).tolist(), strict=True))
