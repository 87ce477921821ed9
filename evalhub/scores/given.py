"""Metrics whose segments' scores are not computed from the text, but are given."""

import math
from collections.abc import Collection

import numpy as np

from evalhub.core.fingerprints import fingerprint
from evalhub.scores.models import Score
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.models import Submission
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import exclusion_note, gaps_note
from scoring.stats import units
from scoring.stats.means import Mean


class GivenMetric(Mean, Metric):
    """The mean of the segments' scores, on their own scale."""

    reads: Collection[str] = ()
    scale: tuple[float, float] | None = None

    def __init__(self, name: str, higher_is_better: bool = True) -> None:
        Metric.__init__(self)
        self.name = self.label = name
        self.higher_is_better = higher_is_better

    def statistics(self, batch: Batch) -> Array:
        raise InputError(f"{self.name} is not computed from the text.")


def digits_for(largest: float) -> int:
    """As fine as two decimals are out of 100, so four for a scale of 0 to 1."""
    if not largest:
        return Metric.digits
    return int(np.clip(4 - math.ceil(math.log10(largest)), 0, 8))


def store_values(
    submission: Submission,
    metric: GivenMetric,
    inputs: str,
    values: Array,
    testset: TestSet,
    excluded: Array,
) -> None:
    """`values` has a score or NaN for each segment. Needs a transaction."""
    gaps = np.isnan(values) & ~excluded
    scored = ~gaps & ~excluded
    notes = [exclusion_note(int(excluded.sum()), testset.size)] if excluded.any() else []
    if gaps.any():
        notes.append(gaps_note(metric.name))
    score = Score.objects.create(
        submission=submission,
        metric=metric.name,
        inputs=inputs,
        signature=metric.signature(""),
        notes=notes,
        coverage=fingerprint(*np.flatnonzero(gaps)) if gaps.any() else "",
    )
    # Every segment with a score counts, with a reference or without.
    draft = ScoreWriter(score, metric, testset, units.scopes_of(testset, scored))
    for positions in testset.batches:
        statistics = np.column_stack(
            [np.where(scored[positions], values[positions], 0), scored[positions]]
        )
        draft.add(positions, statistics, scored[positions])
    draft.publish()
