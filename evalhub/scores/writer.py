"""A score while it is being counted. Nothing reads it until it is published."""

from typing import Self

import numpy as np

from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import BlockWriter, pack
from evalhub.systems.models import Submission
from scoring import Batch, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import batch_statistics, notes_for
from scoring.stats.resampling import interval
from scoring.stats.units import Units, units_by_scope


class ScoreWriter:
    def __init__(
        self, score: Score, metric: Metric, testset: TestSet, scopes: dict[object, Units]
    ) -> None:
        self.score, self.metric, self.testset = score, metric, testset
        self.scopes = {domain: units for domain, units in scopes.items() if domain != ""}
        self.blocks = BlockWriter(score)
        self.sums: dict[object, Array] = {}

    @classmethod
    def begin(cls, submission: Submission, metric: Metric, inputs: str, testset: TestSet) -> Self:
        """For a metric that is computed."""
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
        self.add(batch.positions, batch_statistics(self.metric, batch), batch.scored)

    def add(self, positions: Array, statistics: Array, scored: Array) -> None:
        """One of the test set's batches, in their order."""
        rows = np.column_stack([statistics, scored])
        self.blocks.write(rows, last=positions is self.testset.batches[-1])
        for domain, units in self.scopes.items():
            self.sums[domain] = self.sums.get(domain, 0) + units.totals(statistics, positions)

    def publish(self) -> None:
        Total.objects.bulk_create(map(self._total, self.scopes), batch_size=20)
        self.score.complete = True
        self.score.save(update_fields=["complete"])

    def _total(self, domain: object) -> Total:
        units, sums = self.scopes[domain], self.sums[domain]
        low, high = interval(self.metric, sums) or (None, None)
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
