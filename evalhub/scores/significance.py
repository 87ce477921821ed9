"""Tests over stored totals. A total never changes, so an answer is kept for as long as it fits."""

from collections.abc import Sequence

from django.core.cache import cache

from evalhub.corpora.services import fingerprint
from evalhub.scores.models import Total
from evalhub.scores.statistics import unpack
from scoring import Metric, paired_randomisation, rank_clusters
from scoring.arrays import Array

Pair = tuple[Total, Total]


def p_values(metrics: dict[str, Metric], pairs: Sequence[Pair]) -> dict[Pair, float]:
    keys = {pair: _key("p", pair) for pair in pairs}
    known = cache.get_many(keys.values())
    missing = [pair for pair in pairs if keys[pair] not in known]
    units = _units([total for pair in missing for total in pair])
    for old, new in missing:
        metric = metrics[new.score.metric]
        known[keys[old, new]] = paired_randomisation(metric, units[old.pk], units[new.pk])
        cache.set(keys[old, new], known[keys[old, new]], None)
    return {pair: known[key] for pair, key in keys.items()}


def clusters(metric: Metric, totals: Sequence[Total]) -> list[int]:
    def compute() -> list[int]:
        units = _units(totals)
        return rank_clusters(metric, [units[total.pk] for total in totals])

    return (
        cache.get_or_set(_key(f"clusters {metric.higher_is_better}", totals), compute, None) or []
    )


def _key(question: str, totals: Sequence[Total]) -> str:
    return fingerprint(question, *(f"{total.pk}:{total.score.created}" for total in totals))


def _units(totals: Sequence[Total]) -> dict[int, Array]:
    stored = Total.objects.filter(pk__in={total.pk for total in totals}).values_list("pk", "units")
    return {pk: unpack(data) for pk, data in stored}
