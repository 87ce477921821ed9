"""A costly metric's results, kept by what was read, so that none is computed twice."""

import json
from collections.abc import Collection, Generator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from evalhub.core.bulk import InArray
from evalhub.core.fingerprints import fingerprint
from evalhub.core.locks import advisory_lock
from evalhub.metrics.models import ProjectMetric, StoredResult
from scoring import Batch, Metric, SegmentResult, Span
from scoring.arrays import Array
from scoring.metrics.declarations import Cost, Reads

_DOUBLES = "<f8"


class Kept(NamedTuple):
    statistics: Array
    spans: list[Span]


class ResultStore:
    def __init__(self, row: ProjectMetric, metric: Metric) -> None:
        self.row = row
        self.metric = metric
        glossary = sorted(metric.options.glossary) if Reads.GLOSSARY in metric.reads else []
        self.signature = fingerprint(row.kind, metric.signature(""), json.dumps(glossary))

    def keys_of(self, batch: Batch) -> list[str]:
        return [fingerprint(self.signature, *texts) for texts in self.metric.texts_read(batch)]

    def look_up(self, keys: Collection[str]) -> dict[str, Kept]:
        """Whichever of the project's metrics with this signature stored them."""
        owners = ProjectMetric.objects.filter(project=self.row.project_id, kind=self.row.kind)
        owner_ids = set(owners.values_list("pk", flat=True))
        # By key alone, or the planner may read all of a metric's results for each batch.
        rows = StoredResult.objects.filter(InArray("key", keys)).order_by("-metric_id")
        return {
            key: Kept(np.frombuffer(statistics, _DOUBLES), [Span(*one) for one in spans or []])
            for key, owner, statistics, spans in rows.values_list(
                "key", "metric", "statistics", "spans"
            )
            if owner in owner_ids
        }

    def fill(self, batch: Batch, keys: list[str]) -> Generator[float, None, None]:
        """Compute what the batch lacks. After each commit it yields the share that is stored."""
        with self._one_payer():
            rows = {keys[row]: row for row in np.flatnonzero(batch.scored).tolist()}
            stored = self.look_up(rows)
            lacking = sorted(row for key, row in rows.items() if key not in stored)
            if not lacking:
                return
            done = len(stored)
            for results in self.metric.results(batch.only(lacking)):
                self._keep({keys[lacking[result.row]]: result for result in results})
                done += len(results)
                yield done / len(rows)

    def _one_payer(self) -> AbstractContextManager[Any]:
        """Versions that are scored side by side would each pay for the segments that they share."""
        if self.metric.cost == Cost.PAID:
            return advisory_lock(f"pay for {self.signature}", self.row.project_id)
        return nullcontext()

    def _keep(self, results: Mapping[str, SegmentResult]) -> None:
        rows = [
            StoredResult(
                key=key,
                metric=self.row,
                statistics=_packed(result),
                spans=[list(span) for span in result.spans] or None,
            )
            for key, result in sorted(results.items())  # one order, so that no two jobs deadlock
        ]
        StoredResult.objects.bulk_create(rows, ignore_conflicts=True)


def _packed(result: SegmentResult) -> bytes:
    statistics = np.asarray(result.statistics, _DOUBLES)
    if statistics.ndim != 1 or not statistics.size:
        raise ValueError(f"A segment needs a row of statistics, not {result.statistics!r}.")
    return statistics.tobytes()
