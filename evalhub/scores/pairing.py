"""Puts several versions' scores on the same segments, as a paired test needs them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from evalhub.corpora.services import as_testset
from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import segment_statistics, unpack
from scoring import Metric
from scoring.arrays import Array
from scoring.stats.units import Units, scopes_of


class Paired(NamedTuple):
    units: list[Array]
    """Each version's statistics, summed by resampling unit."""
    segments: int
    few_documents: int


def cover_the_same(totals: Sequence[Total]) -> bool:
    return len({total.score.coverage for total in totals}) <= 1


def paired(totals: Sequence[Total]) -> Paired | None:
    """Of one metric and domain. None if no segment has a score in all of them."""
    return each_paired([totals])[0]


def each_paired(groups: Sequence[Sequence[Total]]) -> list[Paired | None]:
    """With one query for all stored sums, and one reading of each set of scores with gaps."""
    wanted = {total.pk for totals in groups if cover_the_same(totals) for total in totals}
    stored = dict(Total.objects.filter(pk__in=wanted).values_list("pk", "units"))
    shared_by = lru_cache(maxsize=1)(SharedSegments)
    found: list[Paired | None] = []
    for totals in groups:
        first = totals[0]
        if cover_the_same(totals):
            units = [unpack(stored[total.pk]) for total in totals]
            found.append(Paired(units, first.segments, first.few_documents))
        else:
            found.append(shared_by(tuple(total.score for total in totals)).paired(first.domain))
    return found


def values_of(metric: Metric, totals: Sequence[Total], found: Paired) -> list[float]:
    """The versions' scores on the paired segments."""
    if cover_the_same(totals):
        return [total.value for total in totals]
    return [float(metric.score(units.sum(axis=0))) for units in found.units]


class SharedSegments:
    """For scores with different gaps, whose stored sums cannot be paired."""

    def __init__(self, scores: Sequence[Score]) -> None:
        self.corpus = scores[0].submission.corpus
        self.rows = [segment_statistics(score, self.corpus) for score in scores]

    @cached_property
    def scopes(self) -> dict[object, Units]:
        shared = np.all([rows[:, -1] > 0 for rows in self.rows], axis=0)
        return scopes_of(as_testset(self.corpus), shared)

    def paired(self, domain: str) -> Paired | None:
        if (scope := self.scopes.get(domain or None)) is None:
            return None
        positions = np.arange(self.corpus.segment_count)
        units = [scope.totals(rows[:, :-1], positions) for rows in self.rows]
        return Paired(units, len(scope.positions), scope.few_documents)
