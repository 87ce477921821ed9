"""How far judges agree. Each function takes one entry for each rating."""

import numpy as np

from scoring.arrays import Array, ratio, sum_by


def dense(labels: Array) -> Array:
    """The labels as numbers from 0."""
    if labels.dtype.kind == "i" and len(labels) and np.ptp(labels) < 4 * len(labels):
        shifted = labels - labels.min()  # close together, so counting beats sorting
        return np.asarray((np.bincount(shifted) > 0).cumsum()[shifted] - 1)
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def z_scores(judges: Array, values: Array) -> Array:
    """Each value in standard deviations from its judge's mean; 0 for a judge who never varies."""
    judges = dense(judges)
    counts = np.bincount(judges)
    deviations = (values - (np.bincount(judges, values) / counts)[judges]).round(12)
    return ratio(deviations, np.sqrt(ratio(np.bincount(judges, deviations**2), counts - 1))[judges])


def krippendorff_alpha(items: Array, values: Array, level: str = "interval") -> float | None:
    """At the level `interval`, `ordinal` or `nominal`. None if nothing is rated twice, or varies.

    >>> krippendorff_alpha(np.array([0, 0, 1, 1]), np.array([1.0, 1.0, 5.0, 5.0]))
    1.0
    """
    items = dense(items)
    pairable = np.bincount(items)[items] > 1
    items, values = dense(items[pairable]), values[pairable]
    if not len(values) or values.min() == values.max():
        return None
    if level == "ordinal":  # its distance is the interval distance between mid-ranks
        counts = np.bincount(dense(values))
        values = (counts.cumsum() - counts / 2)[dense(values)]
    disagreement = _unequal_pairs if level == "nominal" else _squared_differences
    observed = (disagreement(items, values) / (np.bincount(items) - 1)).sum()
    expected = disagreement(np.zeros_like(items), values)[0] / (len(values) - 1)
    return float(1 - observed / expected)


def _squared_differences(groups: Array, values: Array) -> Array:
    sizes = np.bincount(groups)
    deviations = values - (np.bincount(groups, values) / sizes)[groups]
    return np.asarray(2 * sizes * np.bincount(groups, deviations**2))


def _unequal_pairs(groups: Array, values: Array) -> Array:
    same = dense(groups * len(values) + dense(values))
    return np.bincount(groups, np.bincount(groups)[groups] - np.bincount(same)[same])


def weighted_kappa(items: Array, judges: Array, values: Array) -> float | None:
    """Cohen's kappa with quadratic weights, averaged over pairs of judges by shared items."""
    order = np.lexsort((judges, items))
    items, judges, values = items[order], dense(judges)[order], values[order]
    steps = range(1, np.bincount(dense(items)).max(initial=0))
    starts = [np.flatnonzero(items[step:] == items[:-step]) for step in steps]
    if not starts:
        return None
    first = np.concatenate(starts)
    second = np.concatenate([start + step for start, step in zip(starts, steps, strict=True)])
    pairs, x, y = dense(judges[first] * len(judges) + judges[second]), values[first], values[second]
    shared = np.bincount(pairs)
    terms = np.column_stack([x, y, x**2 + y**2, (x - y) ** 2])
    mean_x, mean_y, squares, observed = sum_by(pairs, terms, len(shared)).T / shared
    expected = squares - 2 * mean_x * mean_y
    usable = (shared > 1) & (expected > 1e-9)
    if not usable.any():
        return None
    return float(np.average(1 - observed[usable] / expected[usable], weights=shared[usable]))


def agreement_with_others(items: Array, judges: Array, values: Array) -> dict[int, float]:
    """For each judge, Pearson's r with the mean of the other judges of the same items."""
    items = dense(items)
    others = np.bincount(items)[items] - 1
    consensus = ratio(np.bincount(items, values)[items] - values, others)
    found = {}
    for judge in np.unique(judges[others > 0]).tolist():
        mine = (judges == judge) & (others > 0)
        if mine.sum() > 2 and np.ptp(values[mine]) > 0 and np.ptp(consensus[mine]) > 1e-9:
            found[judge] = float(np.corrcoef(values[mine], consensus[mine])[0, 1])
    return found
