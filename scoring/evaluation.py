"""From text to results."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.arrays import Array, sum_by
from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.registry import create_metrics
from scoring.options import Options
from scoring.stats import resampling
from scoring.stats.units import Units, units_by_scope
from scoring.testset import Batch, Labels, Lines, TestSet


@dataclass(frozen=True, eq=False)
class Result:
    """One system's statistics under one metric, and all that follows from them."""

    metric: Metric
    testset: TestSet
    statistics: Array

    @property
    def score(self) -> float:
        return float(self.metric.score(self.statistics.sum(axis=0)))

    @property
    def signature(self) -> str:
        return self.metric.signature(self.testset.nrefs)

    @property
    def notes(self) -> list[str]:
        return notes_for(self.metric, self.testset)

    @property
    def resampled(self) -> str:
        """What intervals and tests resample: `documents` or `segments`."""
        return self._scope(None).kind

    @property
    def few_documents(self) -> int:
        """If not 0, intervals and tests speak only for that many documents."""
        return self._scope(None).few_documents

    def segment_scores(self) -> Array:
        """NaN for a segment with no reference."""
        return np.where(
            self.testset.scored & self.metric.defined(self.statistics),
            self.metric.segment_score(self.statistics),
            np.nan,
        )

    def document_scores(self) -> dict[Hashable, float]:
        return self._scores_by(self.testset.documents, self.testset.document_names)

    def domain_scores(self) -> dict[Hashable, float]:
        names = self.testset.domain_names
        return self._scores_by(self.testset.domains, names) if names else {}

    def units(self, domain: Hashable = None) -> Array:
        """The statistics summed by resampling unit, which paired tests and clusters take."""
        return self._scope(domain).totals(self.statistics, np.arange(self.testset.size))

    def interval(
        self, domain: Hashable = None, resamples: int = resampling.RESAMPLES
    ) -> tuple[float, float] | None:
        return resampling.interval(self.metric, self.units(domain), resamples)

    def _scope(self, domain: Hashable) -> Units:
        scopes = units_by_scope(self.testset)
        if domain not in scopes:
            raise InputError(f"No segment with a reference is in the domain {domain!r}.")
        return scopes[domain]

    def _scores_by(self, groups: Array, names: list[Hashable]) -> dict[Hashable, float]:
        scores = self.metric.score(sum_by(groups, self.statistics, len(names)))
        scored = np.flatnonzero(np.bincount(groups, self.testset.scored))
        return {names[index]: float(scores[index]) for index in scored}


def notes_for(metric: Metric, testset: TestSet) -> list[str]:
    notes = []
    if bare := np.count_nonzero(~testset.scored & ~testset.excluded):
        notes.append(f"{bare:,} of {testset.size:,} segments have no reference and are left out.")
    if excluded := np.count_nonzero(testset.excluded):
        notes.append(exclusion_note(int(excluded), testset.size))
    return notes + metric.notes(testset)


def exclusion_note(excluded: int, size: int) -> str:
    return f"Segments that are excluded from scores: {excluded:,} of {size:,}."


def batch_statistics(metric: Metric, batch: Batch) -> Array:
    """The metric's statistics, with zeros for segments that have no reference."""
    return np.asarray(metric.statistics(batch) * batch.scored[:, None])


def evaluate(
    testset: TestSet, systems: Sequence[Lines], metrics: Iterable[str] = ("bleu", "chrf")
) -> list[dict[str, Result]]:
    """Score several systems by several metrics, tokenising each text once.

    >>> testset = TestSet([["a b c d e", "f g h i"]])
    >>> old, new = evaluate(testset, [["a b c x e", "f g"], ["a b c d e", "f g h i"]], ["ter"])
    >>> round(old["ter"].score, 1), new["ter"].score
    (33.3, 0.0)
    """
    chosen = create_metrics(metrics, testset.options)
    for number, hypotheses in enumerate(systems, 1):
        testset.check_length(hypotheses, f"System {number}")
    if not testset.scored.any():
        raise InputError("No segment has a reference, so there is nothing to score against.")
    for metric in chosen:
        metric.check(testset)
    parts: list[dict[Metric, list[Array]]] = [{metric: [] for metric in chosen} for _ in systems]
    for positions in testset.batches:
        for hypotheses, collected in zip(systems, parts, strict=True):
            batch = Batch(testset, positions, hypotheses)
            for metric in chosen:
                collected[metric].append(batch_statistics(metric, batch))
    rows = np.argsort(np.concatenate(testset.batches), kind="stable")
    return [
        {m.name: Result(m, testset, np.concatenate(collected.pop(m))[rows]) for m in chosen}
        for collected in parts
    ]


def score(
    hypotheses: Lines,
    references: Sequence[Lines],
    metric: str = "bleu",
    *,
    documents: Labels | None = None,
    domains: Labels | None = None,
    **options: Any,
) -> Result:
    """Score one system by one metric. `options` are the fields of `Options`.

    >>> round(score(["我今天很高兴"], [["我今天很开心"]], "bleu", language="zh").score, 1)
    50.8
    """
    testset = TestSet(references, Options(**options), documents=documents, domains=domains)
    results = list(evaluate(testset, [hypotheses], [metric])[0].values())
    if len(results) > 1:
        raise InputError(f"{metric} names several metrics. Name one, or use evaluate().")
    return results[0]
