"""Puts several versions' scores on the same segments, as a paired test needs them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Sum

from evalhub.core.bulk import InArray
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset, document_numbers
from evalhub.scores.models import Total
from evalhub.scores.statistics import rows_at, unpack
from scoring import Metric, TestSet
from scoring.arrays import Array
from scoring.stats.units import Units, scopes_of

ROWS_AT_A_TIME = 1_000_000
"""How many rows of segments' statistics are read ahead, for scores that have gaps."""


class Paired(NamedTuple):
    units: list[Array]
    """Each version's statistics, summed by resampling unit."""
    segments: int
    few_documents: int


def cover_the_same(totals: Sequence[Total]) -> bool:
    return len({total.score.coverage for total in totals}) <= 1


def segments_to_cover(corpus: Corpus, domain: str = "") -> int:
    """How many segments a score with no gap would have."""
    if not domain:
        return corpus.segment_count - corpus.exclusions.count()
    documents = corpus.documents.filter(domain=domain)
    excluded = corpus.segments.filter(
        InArray("number", corpus.exclusions.values_list("number", flat=True)),
        InArray("document_number", documents.values_list("number", flat=True)),
    )
    return documents.aggregate(size=Sum("size", default=0))["size"] - excluded.count()


def each_paired(corpus: Corpus, groups: Sequence[Sequence[Total]]) -> Iterator[Paired | None]:
    """A group is of one metric and domain. It gives None if no segment has all of its scores."""
    alike = {total.pk for totals in groups if cover_the_same(totals) for total in totals}
    stored = dict(Total.objects.filter(pk__in=alike).values_list("pk", "units"))
    shared = _SharedSegments(corpus, [totals for totals in groups if not cover_the_same(totals)])
    for totals in groups:
        if cover_the_same(totals):
            units = [unpack(stored[total.pk]) for total in totals]
            yield Paired(units, totals[0].segments, totals[0].few_documents)
        else:
            yield shared.paired(totals)


def values_of(metric: Metric, totals: Sequence[Total], found: Paired) -> list[float]:
    """The versions' scores on the paired segments."""
    if cover_the_same(totals):
        return [total.value for total in totals]
    return [float(metric.score(units.sum(axis=0))) for units in found.units]


class _SharedSegments:
    """For groups of scores with different gaps, whose stored sums cannot be paired."""

    def __init__(self, corpus: Corpus, groups: Sequence[Sequence[Total]]) -> None:
        self.corpus = corpus
        self.scores = list(dict.fromkeys(total.score_id for totals in groups for total in totals))
        self.rows: dict[int, Array] = {}
        # A comparison asks for the same scores in each domain in turn.
        self.last_group: list[int] = []
        self.scopes: dict[object, Units] = {}

    @cached_property
    def testset(self) -> TestSet:
        return as_testset(self.corpus)

    @cached_property
    def places(self) -> Array:
        """Each segment's place in document order, in which statistics are stored."""
        return np.argsort(np.argsort(document_numbers(self.corpus), kind="stable"))

    def paired(self, totals: Sequence[Total]) -> Paired | None:
        group = [total.score_id for total in totals]
        if group != self.last_group:
            self._read(group)
            shared = np.all([self.rows[score][:, -1] > 0 for score in group], axis=0)
            self.scopes = scopes_of(self.testset, shared)
            self.last_group = group
        scope = self.scopes.get(totals[0].domain or None)
        if scope is None:
            return None
        positions = np.arange(self.corpus.segment_count)
        units = [scope.totals(self.rows[score][:, :-1], positions) for score in group]
        return Paired(units, len(scope.positions), scope.few_documents)

    def _read(self, group: list[int]) -> None:
        """With as many of the scores that follow as fit, so that one query serves many groups."""
        if missing := [score for score in group if score not in self.rows]:
            following = self.scores[self.scores.index(missing[0]) :]
            ahead = following[: ROWS_AT_A_TIME // self.corpus.segment_count]
            self.rows = {score: self.rows[score] for score in group if score in self.rows}
            self.rows |= rows_at({*missing, *ahead}, self.places)
