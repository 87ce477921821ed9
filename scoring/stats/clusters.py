"""Groups of systems that the data cannot tell apart."""

from collections.abc import Sequence

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Aggregate
from scoring.stats.resampling import SEED, critical_value, swapped_differences


def rank_clusters(metric: Aggregate, systems: Sequence[Array], seed: int = SEED) -> list[int]:
    """Each system's cluster, 1 being the best, from its statistics summed by unit.

    A cluster ends where every system above is significantly better than every system below.
    Significance is simultaneous over all pairs (a max-T randomisation test), so among equal
    systems a second cluster appears at most 5% of the time, however many there are.
    """
    if len(systems) < 2:
        return [1] * len(systems)
    sign = 1 if metric.higher_is_better else -1
    scores = sign * np.array([metric.score(units.sum(axis=0)) for units in systems])
    order = np.argsort(-scores, kind="stable")
    spreads, critical = _chance_leads(metric, [systems[index] for index in order], seed)
    leads = scores[order, None] - scores[order]
    return clusters_of(order, ratio(leads, spreads) > critical + 1e-9)


def clusters_of(order: Array, beats: Array) -> list[int]:
    """`order` lists the systems, best first. `beats` says, in that order, which beats which."""
    ends = [beats[:above, above:].all() for above in range(1, len(order))]
    clusters = np.empty(len(order), int)
    clusters[order] = np.cumsum([1, *ends])
    return [int(cluster) for cluster in clusters]


def _chance_leads(metric: Aggregate, systems: Sequence[Array], seed: int) -> tuple[Array, float]:
    """The spread by chance of each system's lead over each later one, and how many such spreads
    a lead must pass."""
    # Swapping each system with the average one, by the same draws, gives every pair's chance
    # differences by subtraction, at the cost of one test a system instead of one a pair.
    average = sum(systems[1:], systems[0]) / len(systems)
    chance = np.array([swapped_differences(metric, average, units, seed=seed) for units in systems])
    spreads = np.zeros((len(systems), len(systems)))
    largest = np.zeros(chance.shape[1])
    for index in range(len(systems) - 1):
        differences = np.abs(chance[index + 1 :] - chance[index])
        spread = np.sqrt((differences**2).mean(axis=1, keepdims=True))
        spreads[index, index + 1 :] = spread[:, 0]
        largest = np.maximum(largest, ratio(differences, spread).max(axis=0))
    return spreads, critical_value(largest)
