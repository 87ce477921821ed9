"""Tests over stored totals. A total never changes, so an answer is kept for as long as it fits."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.cache import cache

from evalhub.core.fingerprints import fingerprint
from evalhub.scores.models import Total
from evalhub.scores.pairing import Paired, each_paired, paired, values_of
from scoring import Metric, paired_randomisation, rank_clusters

TotalPair = tuple[Total, Total]


class PairedTest(NamedTuple):
    """On the segments that both versions have a score for."""

    delta: float
    p_value: float
    few_documents: int


class SharedRanking(NamedTuple):
    """On the segments that all versions have a score for."""

    values: list[float]
    clusters: list[int]
    segments: int


def tests(metrics: dict[str, Metric], pairs: Sequence[TotalPair]) -> dict[TotalPair, PairedTest]:
    """A pair that shares no segment has none."""
    keys = {pair: _key("test", pair) for pair in pairs}
    known = cache.get_many(keys.values())
    missing = [pair for pair in pairs if keys[pair] not in known]
    for pair, found in zip(missing, each_paired(missing), strict=True):
        known[keys[pair]] = found and _test(metrics[pair[1].score.metric], pair, found)
        cache.set(keys[pair], known[keys[pair]], None)
    return {pair: known[key] for pair, key in keys.items() if known[key]}


def _test(metric: Metric, pair: TotalPair, found: Paired) -> PairedTest:
    old, new = values_of(metric, pair, found)
    p_value = paired_randomisation(metric, found.units[0], found.units[1])
    return PairedTest(new - old, p_value, found.few_documents)


def standing(metric: Metric, totals: Sequence[Total]) -> SharedRanking | None:
    def compute() -> SharedRanking | None:
        if (found := paired(totals)) is None:
            return None
        clusters = rank_clusters(metric, found.units)
        return SharedRanking(values_of(metric, totals, found), clusters, found.segments)

    if not totals:
        return None
    return cache.get_or_set(_key(f"standing {metric.higher_is_better}", totals), compute, None)


def _key(question: str, totals: Sequence[Total]) -> str:
    return fingerprint(question, *(f"{total.pk}:{total.score.created}" for total in totals))
