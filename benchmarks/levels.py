"""How often the tests find a difference between equal systems, and the intervals miss the truth."""

import numpy as np

from scoring import paired_bootstrap, paired_randomisation, rank_clusters
from scoring.arrays import Array
from scoring.metrics.ter import Ter
from scoring.stats.resampling import LEVEL, interval
from scoring.stats.units import Units, units_of

TRIALS = 4000
TRUE_TER = 40
EFFECT = 0.05


def equal_on_documents(
    random: np.random.Generator, documents: int, effect: float
) -> tuple[Units, list[Array]]:
    """Three systems' segments, summed by the rule. `effect` is how far each document suits one
    system more than another."""
    owners = np.repeat(np.arange(documents), random.integers(3, 30, documents))
    lengths = random.integers(5, 40, len(owners))
    positions = np.arange(len(owners))
    rates = (random.beta(8, 12, documents) + random.normal(0, effect, (3, documents))).clip(0, 1)
    units = units_of(positions, owners, real_documents=True)
    edits = random.binomial(lengths, rates[:, owners])
    return units, [units.totals(np.column_stack([row, lengths]), positions) for row in edits]


def false_alarms(systems: list[Array]) -> list[bool]:
    """By randomisation, by the bootstrap, and by the clusters."""
    tests = [test(Ter(), *systems[:2]) < LEVEL for test in (paired_randomisation, paired_bootstrap)]
    return [*tests, max(rank_clusters(Ter(), systems)) > 1]


def main() -> None:
    print("Documents, effect, then in percent: randomisation, bootstrap, clusters, interval misses")
    cases = [(count, 0.0) for count in (2, 5)]
    cases += [(count, EFFECT) for count in (2, 5, 6, 7, 10, 19, 20, 40)]
    for documents, effect in cases:
        random = np.random.default_rng([2, documents])
        outcomes = []
        for _ in range(TRIALS):
            _, systems = equal_on_documents(random, documents, effect)
            low, high = interval(Ter(), systems[0])
            outcomes.append([*false_alarms(systems), not low <= TRUE_TER <= high])
        print(documents, effect, *(100 * np.mean(outcomes, axis=0)).round(1))


if __name__ == "__main__":
    main()
