"""A score while it is being counted. Nothing reads it until it is published."""

from typing import Self

import numpy as np

from evalhub.core.fingerprints import fingerprint
from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import BlockWriter, pack, segment_statistics
from evalhub.systems.models import Submission
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import (
    batch_statistics,
    gaps_note,
    notes_for,
    require_a_score,
    seen_by,
    split_missing,
)
from scoring.stats.resampling import interval
from scoring.stats.units import Units, scopes_of, units_by_scope


class ScoreWriter:
    def __init__(
        self, score: Score, metric: Metric, testset: TestSet, scopes: dict[object, Units]
    ) -> None:
        self.score = score
        self.metric = metric
        self.testset = testset
        self.scopes = _named(scopes)
        self.blocks = BlockWriter(score)
        self.sums: dict[object, Array] = {}
        self.gaps: list[Array] = []

    @classmethod
    def begin(cls, submission: Submission, metric: Metric, inputs: str, testset: TestSet) -> Self:
        """For a metric that is computed."""
        testset = seen_by(metric, testset)
        metric.check(testset)
        score = Score.objects.create(
            submission=submission,
            metric=metric.name,
            inputs=inputs,
            signature=metric.signature(testset.nrefs),
            notes=notes_for(metric, testset),
        )
        return cls(score, metric, testset, units_by_scope(testset))

    def count(self, batch: Batch) -> None:
        statistics = batch_statistics(self.metric, batch)
        self.add(batch.positions, statistics, self.testset.scored[batch.positions])

    def add(self, positions: Array, statistics: Array, scored: Array) -> None:
        """One of the test set's batches, in their order. A NaN marks a missing segment."""
        statistics, missing = split_missing(statistics)
        if missing.any():
            self.gaps.append(positions[missing])
        rows = np.column_stack([statistics, np.where(missing, False, scored)])
        self.blocks.write(rows, last=positions is self.testset.batches[-1])
        for domain, units in self.scopes.items():
            self.sums[domain] = self.sums.get(domain, 0) + units.totals(statistics, positions)

    def publish(self) -> None:
        if self.gaps:
            self._leave_out_gaps()
        self.publish_with([self.total(domain, self.sums[domain]) for domain in self.scopes])

    def publish_with(self, totals: list[Total]) -> None:
        totals = [total for total in totals if np.isfinite(total.value)]
        if all(total.domain for total in totals):
            raise InputError(f"{self.metric.name} gave a score that is not a number.")
        Total.objects.bulk_create(totals, batch_size=20)
        self.score.complete = True
        self.score.save(update_fields=["complete", "coverage", "notes"])

    def _leave_out_gaps(self) -> None:
        """The units depend on which segments have a score, and that is known only now."""
        rows = segment_statistics(self.score, self.score.submission.corpus)
        scored = rows[:, -1] > 0
        require_a_score(self.metric, scored)
        positions = np.arange(len(rows))
        self.scopes = _named(scopes_of(self.testset, scored))
        self.sums = {
            domain: units.totals(rows[:, :-1], positions) for domain, units in self.scopes.items()
        }
        self.score.coverage = fingerprint(*np.sort(np.concatenate(self.gaps)))
        self.score.notes = [*self.score.notes, gaps_note(self.metric.name)]

    def total(self, domain: object, sums: Array) -> Total:
        units = self.scopes[domain]
        ends = interval(self.metric, sums)
        low, high = ends if ends and np.isfinite(ends).all() else (None, None)
        return Total(
            score=self.score,
            domain=str(domain or ""),
            value=float(self.metric.score(sums.sum(axis=0))),
            low=low,
            high=high,
            segments=len(units.positions),
            resampled=units.kind,
            few_documents=units.few_documents,
            units=pack(sums),
        )


def _named(scopes: dict[object, Units]) -> dict[object, Units]:
    """Segments with no domain count only towards the whole corpus."""
    return {domain: units for domain, units in scopes.items() if domain != ""}
