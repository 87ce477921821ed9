"""Tests over stored totals, through the cache."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.findings import CacheKey, cached, cached_many
from evalhub.corpora.models import Corpus
from evalhub.scores.models import Total
from evalhub.scores.pairing import each_paired, values_of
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


def tests(
    corpus: Corpus, metrics: Mapping[str, Metric], pairs: Iterable[TotalPair]
) -> dict[TotalPair, PairedTest]:
    """A pair that shares no segment has none."""

    def compute(missing: list[TotalPair]) -> Iterator[PairedTest | None]:
        for pair, found in zip(missing, each_paired(corpus, missing), strict=True):
            if found is None:
                yield None
                continue
            metric = metrics[pair[1].score.metric]
            old, new = values_of(metric, pair, found)
            p_value = paired_randomisation(metric, found.units[0], found.units[1])
            yield PairedTest(new - old, p_value, found.few_documents)

    answers = cached_many(corpus, {pair: _test_key(*pair) for pair in pairs}, compute)
    return {pair: PairedTest(*answer) for pair, answer in answers.items() if answer}


def _test_key(old: Total, new: Total) -> CacheKey:
    versions = old.score.submission_id, new.score.submission_id
    return CacheKey.of("test", versions, new.score.metric, new.domain, inputs=_inputs([old, new]))


def standing(
    corpus: Corpus, metric: Metric, totals: Sequence[Total], board: str
) -> SharedRanking | None:
    """`board` names the choice of versions, so that each leaderboard keeps one entry."""

    def compute() -> SharedRanking | None:
        [found] = each_paired(corpus, [totals])
        if found is None:
            return None
        clusters = rank_clusters(metric, found.units)
        return SharedRanking(values_of(metric, totals, found), clusters, found.segments)

    if not totals:
        return None
    inputs = fingerprint(metric.higher_is_better, _inputs(totals))
    key = CacheKey.of("standing", board, metric.name, totals[0].domain, inputs=inputs)
    answer = cached(corpus, key, compute)
    return SharedRanking(*answer) if answer else None


def _inputs(totals: Sequence[Total]) -> str:
    return fingerprint(
        *((one.pk, one.value, one.score.inputs, one.score.coverage) for one in totals)
    )
