"""How well a metric agrees with people. Scores are oriented so that higher is better.

A table has a row for each item, such as a segment, a column for each system, and NaN where a
score is missing. Missing values are dropped in step.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from scoring.arrays import Array, ratio
from scoring.stats.resampling import RESAMPLES, SEED

OUTLIER_DEVIATIONS = 2.5
# The variance of each coefficient's Fisher transform is a / (n - b) (Fieller and others, 1957).
_COEFFICIENTS = {
    "pearson": (stats.pearsonr, 1.0, 3),
    "spearman": (stats.spearmanr, 1.06, 3),
    "kendall": (stats.kendalltau, 0.437, 4),
}


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


def in_step(*tables: Array) -> list[Array]:
    """The tables, with NaN wherever any of them has it."""
    missing = np.any([np.isnan(table) for table in tables], axis=0)
    return [np.where(missing, np.nan, table) for table in tables]


def pooled(name: str, metric: Array, human: Array, independent: int | None = None) -> Estimate:
    """One coefficient over all scores. `independent` is how many the interval may rely on."""
    x, y = (table[~np.isnan(table)] for table in in_step(metric, human))
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate()
    function, variance, lost = _COEFFICIENTS[name]
    value = float(function(x, y).statistic)
    count = independent or len(x)
    # A perfect ranking of a few systems is easily luck, and the transform cannot show that.
    if count <= lost or abs(value) > 1 - 1e-12:
        return Estimate(value)
    margin = 1.959964 * np.sqrt(variance / (count - lost))
    return Estimate(value, *np.tanh(np.arctanh(value) + np.array([-margin, margin])).tolist())


def _centred(table: Array) -> Array:
    """Each row less its mean, with 0 for what is missing."""
    known = ~np.isnan(table)
    means = ratio(np.nansum(table, axis=1), known.sum(axis=1))
    return np.where(known, table - means[:, None], 0).round(12)


def _pair_differences(table: Array) -> Array:
    first, second = np.triu_indices(table.shape[1], 1)
    return np.asarray((table[:, first] - table[:, second]).round(10))


def by_item(name: str, metric: Array, human: Array) -> Estimate:
    """The mean of each item's coefficient over its systems, where both sides vary."""
    tables = in_step(metric, human)
    if name == "spearman":
        tables = [stats.rankdata(table, axis=1, nan_policy="omit") for table in tables]
    x, y = (
        np.nan_to_num(np.sign(_pair_differences(t))) if name == "kendall" else _centred(t)
        for t in tables
    )
    scale = np.sqrt((x**2).sum(axis=1) * (y**2).sum(axis=1))
    values = (x * y).sum(axis=1)[scale > 0] / scale[scale > 0]
    if len(values) < 2:
        return Estimate()
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return Estimate(*np.clip(values.mean() + np.array([0, -margin, margin]), -1, 1).tolist())


def _paired(metric: Array, human: Array) -> tuple[Array, Array]:
    x, y = map(_pair_differences, in_step(metric, human))
    return x[~np.isnan(x)], y[~np.isnan(x)]


def pairwise_accuracy(metric: Array, human: Array) -> float | None:
    """The share of pairs of systems, within items, that the metric orders as people do."""
    x, y = _paired(metric, human)
    return float((np.sign(x) == np.sign(y)).mean()) if len(x) else None


def tie_calibrated_accuracy(metric: Array, human: Array) -> float | None:
    """Pairwise accuracy at the best threshold below which a difference counts as a tie."""
    x, y = _paired(metric, human)
    if not len(x):
        return None
    right = np.sign(x) == np.sign(y)
    order = np.argsort(np.abs(x))
    gains = np.cumsum((y == 0)[order].astype(int) - right[order])
    thresholds = np.diff(np.abs(x)[order], append=np.inf) > 0
    return float((right.sum() + gains[thresholds].max(initial=0)) / len(x))


def soft_pairwise_accuracy(metric: Array, human: Array, seed: int = SEED) -> float | None:
    """One less the mean gap between the metric's and people's p-values for each pair of systems."""
    x, y = map(_pair_differences, in_step(metric, human))
    shared = (~np.isnan(x)).any(axis=0)
    if not shared.any():
        return None
    pairs = np.nan_to_num(np.hstack([x[:, shared], y[:, shared]])).astype(np.float32)
    random = np.random.default_rng(seed)
    flipped = np.zeros((RESAMPLES, pairs.shape[1]), np.float32)
    for part in np.array_split(pairs, len(pairs) // 2000 + 1):
        flipped += random.integers(2, size=(RESAMPLES, len(part)), dtype=bool) @ part
    # Flipping some signs leaves the sum no lower just when those items add up to 0 or less.
    p_metric, p_human = np.split((flipped <= 0).mean(axis=0), 2)
    return float(1 - np.abs(p_metric - p_human).mean())


def williams(first: Array, second: Array, human: Array) -> float | None:
    """The one-sided p-value that the first metric's Pearson correlation is no higher."""
    a, b, h = (table[~np.isnan(table)] for table in in_step(first, second, human))
    n = len(h)
    if n < 4 or not all(map(np.ptp, (a, b, h))):
        return None
    (_, between, r1), (_, _, r2), _ = matrix = np.corrcoef([a, b, h])
    spread = (
        2 * np.linalg.det(matrix) * (n - 1) / (n - 3) + ((r1 + r2) / 2) ** 2 * (1 - between) ** 3
    )
    if spread < 1e-14:  # the two metrics are one
        return 0.5
    return float(stats.t.sf((r1 - r2) * np.sqrt((n - 1) * (1 + between) / spread), n - 3))


def permutation_by_item(
    first: Array, second: Array, human: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> float | None:
    """The one-sided p-value that the first metric's by-item Pearson is no higher, from swapping
    the two metrics' standardised scores at random."""
    a, b, h = in_step(first, second, human)
    usable = _centred(h).any(axis=1)
    if usable.sum() < 2 or not (np.nanstd(a) and np.nanstd(b)):
        return None
    a, b = (np.nan_to_num((t - np.nanmean(t)) / np.nanstd(t))[usable] for t in (a, b))
    counts = (~np.isnan(h))[usable].sum(axis=1)[:, None]
    h = _centred(h)[usable]
    h = h / np.sqrt((h**2).sum(axis=1, keepdims=True))
    # Pearson's three sums are linear in the swaps, so one product gives them for every resample.
    terms_a, terms_b = (np.stack([t, t**2, t * h], axis=-1) for t in (a, b))
    random = np.random.default_rng(seed)
    totals = np.zeros((2, 2, resamples + 1))
    for start in range(0, len(h), 64):
        rows = slice(start, start + 64)
        swaps = random.integers(2, size=(len(h[rows]), resamples + 1, h.shape[1]), dtype=bool)
        swaps[:, 0] = False  # the observed arrangement
        moved = swaps.astype(float) @ (terms_b[rows] - terms_a[rows])
        totals[0] += _summed_pearson(terms_a[rows].sum(axis=1)[:, None] + moved, counts[rows])
        totals[1] += _summed_pearson(terms_b[rows].sum(axis=1)[:, None] - moved, counts[rows])
    leads = np.subtract(*ratio(totals[:, 0], totals[:, 1]))
    return float((leads >= leads[0] - 1e-12).mean())


def _summed_pearson(sums: Array, counts: Array) -> Array:
    """For each resample, the sum of the items' correlations, and how many are defined."""
    variation = sums[..., 1] - sums[..., 0] ** 2 / counts
    defined = variation > 1e-10
    values = sums[..., 2] / np.sqrt(np.where(defined, variation, np.inf))
    return np.array([values.sum(axis=0), defined.sum(axis=0)])


def outliers(human: Array) -> Array:
    """Systems far from the median, in robust standard deviations, as WMT20 defined them."""
    distance = np.abs(human - np.nanmedian(human))
    return np.asarray(ratio(distance, 1.483 * np.nanmedian(distance)) >= OUTLIER_DEVIATIONS)


class Line(NamedTuple):
    slope: float
    intercept: float
    error: float
    """The root mean square error on each system when it is left out of the fit."""
    baseline_error: float
    """The same for guessing the others' mean."""


def fitted_line(metric: Array, human: Array) -> Line | None:
    x, y = (table[~np.isnan(table)] for table in in_step(metric, human))
    if len(x) < 4 or len(set(x.tolist())) < 3:
        return None
    slope, intercept = np.polyfit(x, y, 1)
    leverage = 1 / len(x) + (x - x.mean()) ** 2 / ((x - x.mean()) ** 2).sum()
    misses = (y - slope * x - intercept) / (1 - leverage), (y - y.mean()) * len(x) / (len(x) - 1)
    return Line(float(slope), float(intercept), *(float(np.sqrt((m**2).mean())) for m in misses))
