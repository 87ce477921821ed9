"""From text to results."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from scoring.arrays import Array, sum_by
from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.declarations import Reads
from scoring.metrics.registry import create_metrics
from scoring.options import Options
from scoring.stats import resampling
from scoring.stats.units import Units, scopes_of, units_by_scope
from scoring.testset import Batch, Labels, Lines, TestSet


@dataclass(frozen=True, eq=False)
class Result:
    """One system's statistics under one metric, and all that follows from them."""

    metric: Metric
    testset: TestSet
    statistics: Array
    missing: Array | None = None
    """Which segments the metric gave no score, if any. Their statistics are zeros."""

    @property
    def scored(self) -> Array:
        """Which segments have a score."""
        if self.missing is None:
            return self.testset.scored
        return np.asarray(self.testset.scored & ~self.missing)

    @property
    def score(self) -> float:
        return float(self.metric.score(self.statistics.sum(axis=0)))

    @property
    def signature(self) -> str:
        return self.metric.signature(self.testset.nrefs)

    @property
    def notes(self) -> list[str]:
        notes = notes_for(self.metric, self.testset)
        return notes if self.missing is None else [*notes, gaps_note(self.metric.name)]

    @property
    def resampled(self) -> str:
        """What intervals and tests resample: `documents` or `segments`."""
        return self._scope(None).kind

    @property
    def few_documents(self) -> int:
        """If not 0, intervals and tests speak only for that many documents."""
        return self._scope(None).few_documents

    def segment_scores(self) -> Array:
        """NaN for a segment with no score."""
        return np.where(
            self.scored & self.metric.defined(self.statistics),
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

    @cached_property
    def _scopes(self) -> dict[object, Units]:
        if self.missing is None:
            return units_by_scope(self.testset)
        return scopes_of(self.testset, self.scored)

    def _scope(self, domain: Hashable) -> Units:
        if domain not in self._scopes:
            raise InputError(f"No segment with a score is in the domain {domain!r}.")
        return self._scopes[domain]

    def _scores_by(self, groups: Array, names: list[Hashable]) -> dict[Hashable, float]:
        scores = self.metric.score(sum_by(groups, self.statistics, len(names)))
        scored = np.flatnonzero(np.bincount(groups, self.scored))
        return {names[index]: float(scores[index]) for index in scored}


def on_shared_segments(results: Sequence[Result]) -> list[Result]:
    """One metric's results on only the segments that all have, as paired tests need them."""
    gaps = [result.missing for result in results if result.missing is not None]
    if not gaps:
        return list(results)
    missing = np.any(gaps, axis=0)
    if not (results[0].testset.scored & ~missing).any():
        raise InputError(f"No segment has a {results[0].metric.name} score in all systems.")
    return [
        replace(one, statistics=np.where(missing[:, None], 0, one.statistics), missing=missing)
        for one in results
    ]


def seen_by(metric: Metric, testset: TestSet) -> TestSet:
    """The test set as the metric reads it."""
    return testset if Reads.REFERENCE in metric.reads else testset.without_references


def notes_for(metric: Metric, testset: TestSet) -> list[str]:
    notes = []
    if bare := np.count_nonzero(~testset.scored & ~testset.excluded):
        notes.append(f"{bare:,} of {testset.size:,} segments have no reference and are left out.")
    if excluded := np.count_nonzero(testset.excluded):
        notes.append(exclusion_note(int(excluded), testset.size))
    return notes + metric.notes(testset)


def exclusion_note(excluded: int, size: int) -> str:
    return f"Segments that are excluded from scores: {excluded:,} of {size:,}."


def gaps_note(name: str) -> str:
    return (
        f"Not all segments have a {name} score. Each version's mean is over those that it "
        "has, and ranks and tests use those that the versions share."
    )


def batch_statistics(metric: Metric, batch: Batch) -> Array:
    """The metric's statistics, with zeros for segments that do not count."""
    if Reads.REFERENCE not in metric.reads:
        batch = batch.without_references
    statistics = np.asarray(metric.statistics(batch))
    if statistics.ndim != 2 or len(statistics) != len(batch.positions):
        raise ValueError(
            f"{len(batch.positions):,} segments need a row of statistics each, "
            f"not an array of shape {statistics.shape}."
        )
    return np.where(batch.scored[:, None], statistics, 0)


def split_missing(statistics: Array) -> tuple[Array, Array]:
    """The statistics with zeros for each row that has a NaN or an infinity, and which those are."""
    finite = np.isfinite(statistics)
    if finite.all():
        return statistics, np.zeros(len(statistics), bool)
    missing = np.asarray(~finite.all(axis=1))
    return np.where(missing[:, None], 0, statistics), missing


def require_a_score(metric: Metric, scored: Array) -> None:
    if not scored.any():
        raise InputError(f"{metric.name} gave no score for any segment.")


def _result(metric: Metric, testset: TestSet, statistics: Array) -> Result:
    statistics, missing = split_missing(statistics)
    result = Result(
        metric, seen_by(metric, testset), statistics, missing if missing.any() else None
    )
    require_a_score(metric, result.scored)
    return result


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
    for metric in chosen:
        if not seen_by(metric, testset).scored.any():
            raise InputError("No segment has a reference, so there is nothing to score against.")
        metric.check(seen_by(metric, testset))
    parts: list[dict[Metric, list[Array]]] = [{metric: [] for metric in chosen} for _ in systems]
    for positions in testset.batches:
        for hypotheses, collected in zip(systems, parts, strict=True):
            batch = Batch(testset, positions, hypotheses)
            for metric in chosen:
                collected[metric].append(batch_statistics(metric, batch))
    rows = np.argsort(np.concatenate(testset.batches), kind="stable")
    return [
        {m.name: _result(m, testset, np.concatenate(collected.pop(m))[rows]) for m in chosen}
        for collected in parts
    ]


def score(
    hypotheses: Lines,
    references: Sequence[Lines],
    metric: str = "bleu",
    *,
    sources: Lines | None = None,
    documents: Labels | None = None,
    domains: Labels | None = None,
    **options: Any,
) -> Result:
    """Score one system by one metric. `options` are the fields of `Options`.

    >>> round(score(["我今天很高兴"], [["我今天很开心"]], "bleu", language="zh").score, 1)
    50.8
    """
    testset = TestSet(
        references, Options(**options), sources=sources, documents=documents, domains=domains
    )
    results = list(evaluate(testset, [hypotheses], [metric])[0].values())
    if len(results) > 1:
        raise InputError(f"{metric} names several metrics. Name one, or use evaluate().")
    return results[0]
