"""A score while it is being counted. Nothing reads it until it is published."""

import numpy as np

from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import BlockWriter, pack
from evalhub.systems.models import Submission
from scoring import Batch, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import batch_statistics, notes_for
from scoring.stats.resampling import interval
from scoring.stats.units import units_by_scope


class Draft:
    def __init__(
        self, submission: Submission, metric: Metric, inputs: str, testset: TestSet
    ) -> None:
        metric.check(testset)
        self.metric, self.scopes = metric, units_by_scope(testset)
        self.scopes = {domain: units for domain, units in self.scopes.items() if domain != ""}
        self.score = Score.objects.create(
            submission=submission,
            metric=metric.name,
            inputs=inputs,
            signature=metric.signature(testset.nrefs),
            notes=notes_for(metric, testset),
        )
        self.blocks = BlockWriter(self.score)
        self.sums: dict[object, Array] = {}

    def add(self, batch: Batch) -> None:
        statistics = batch_statistics(self.metric, batch)
        rows = np.column_stack([statistics, batch.scored])
        self.blocks.write(rows, last=batch.positions is batch.testset.batches[-1])
        for domain, units in self.scopes.items():
            self.sums[domain] = self.sums.get(domain, 0) + units.totals(statistics, batch.positions)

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
