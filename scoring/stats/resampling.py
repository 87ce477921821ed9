"""Seeded intervals and paired tests. Each takes a system's statistics summed by unit."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.metrics.base import Aggregate

RESAMPLES = 1000
SEED = 12345
LEVEL = 0.05
_FEW_UNITS = 40  # on fewer, a bootstrap alone fires up to 7% of the time
_TIE = 1e-9  # differences this close are equal, whatever order they were summed in


def interval(
    metric: Aggregate, units: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> tuple[float, float] | None:
    """The 95% bootstrap interval of the score. One unit says nothing about spread."""
    return _interval(metric.score, units, resamples, seed)


def difference_interval(
    metric: Aggregate, first: Array, second: Array
) -> tuple[float, float] | None:
    """The same for the second system's score less the first's, resampled in step."""

    def difference(totals: Array) -> Array:
        before, after = np.split(totals, 2, axis=-1)
        return np.asarray(metric.score(after) - metric.score(before))

    return _interval(difference, np.hstack([first, second]), RESAMPLES, SEED)


def _interval(
    value_of: Callable[[Array], Array], units: Array, resamples: int, seed: int
) -> tuple[float, float] | None:
    return intervals(
        lambda totals: np.asarray(value_of(totals))[..., None], units, resamples, seed
    )[0]


def intervals(
    values_of: Callable[[Array], Array], units: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> list[tuple[float, float] | None]:
    """One for each of several values that follow from the same totals."""
    values = values_of(units.sum(axis=0))
    if len(units) < 2:
        return [None] * len(values)
    counts, stretch = _bootstrap_draws(len(units), resamples, seed)
    resampled = values_of(counts @ units)
    ends = np.quantile(
        values + (resampled - values) * stretch[:, None], [LEVEL / 2, 1 - LEVEL / 2], axis=0
    )
    low, high = ends.clip(resampled.min(axis=0), resampled.max(axis=0))
    return list(
        zip(np.minimum(low, values).tolist(), np.maximum(high, values).tolist(), strict=True)
    )


def paired_bootstrap(
    metric: Aggregate, first: Array, second: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> float:
    """The two-sided p-value that two systems score the same, by paired bootstrap."""
    observed = _difference(metric, first, second)
    changed = int((first != second).any(axis=1).sum())
    if changed < 2:
        return 1.0
    counts, stretch = _bootstrap_draws(len(first), resamples, seed)
    differences = metric.score(counts @ second) - metric.score(counts @ first)
    p_value = _p_value((differences - differences.mean()) * stretch, observed)
    if len(first) < _FEW_UNITS:
        p_value = max(p_value, paired_randomisation(metric, first, second, resamples, seed))
    # Luck alone makes every changed unit favour one side this often; a bootstrap cannot see that.
    return max(p_value, 0.5 ** (changed - 1))


def paired_randomisation(
    metric: Aggregate, first: Array, second: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> float:
    """The two-sided p-value that two systems score the same, by approximate randomisation."""
    observed = _difference(metric, first, second)
    return _p_value(swapped_differences(metric, first, second, resamples, seed), observed)


def swapped_differences(
    metric: Aggregate, first: Array, second: Array, resamples: int = RESAMPLES, seed: int = SEED
) -> Array:
    """The difference in score after the two systems trade a random half of their units."""
    swaps = swap_draws(len(first), resamples, seed)
    # Rounding can leave a count a hair from 0, which a metric would take for a match.
    moved = swaps @ (second - first)
    totals = np.round([second.sum(axis=0) - moved, first.sum(axis=0) + moved], 11)
    return np.asarray(np.subtract(*metric.score(totals)))


def _difference(metric: Aggregate, first: Array, second: Array) -> float:
    if first.shape != second.shape:
        raise InputError("A paired test needs two systems scored on the same test set.")
    return float(metric.score(second.sum(axis=0)) - metric.score(first.sum(axis=0)))


def _p_value(by_chance: Array, observed: float) -> float:
    as_large = np.count_nonzero(np.abs(by_chance) >= abs(observed) - _TIE)
    return float((as_large + 1) / (len(by_chance) + 1))


@lru_cache(maxsize=2)
def _bootstrap_draws(units: int, resamples: int, seed: int) -> tuple[Array, Array]:
    """How often each resample draws each unit, and a factor for the resample's deviation.

    A plain bootstrap is too sure of itself on few units. The factor widens it as Student's t
    widens the normal distribution, and tends to 1 as units are added.
    """
    random = np.random.default_rng(seed)
    counts = np.empty((resamples, units))
    for row in counts:
        row[:] = np.bincount(random.integers(units, size=units), minlength=units)
    return counts, np.sqrt(units / random.chisquare(units - 1, resamples))


@lru_cache(maxsize=2)
def swap_draws(units: int, resamples: int = RESAMPLES, seed: int = SEED) -> Array:
    """A row for each trial, with 1 for the units that are swapped.

    Few units are swapped in every possible way, which makes a test exact. Swapping none is left
    out, since that is what was observed.
    """
    if 2**units <= resamples + 1:
        return (np.arange(1, 2**units)[:, None] >> np.arange(units) & 1).astype(float)
    random = np.random.default_rng(seed)
    return random.integers(2, size=(resamples, units), dtype=bool).astype(float)


def critical_value(by_chance: Array) -> float:
    """What an observed value must pass to be significant among these trials."""
    allowed = int(LEVEL * (len(by_chance) + 1))
    return float(np.sort(by_chance)[-allowed]) if allowed else np.inf
