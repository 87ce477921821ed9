"""Versions' totals on one corpus, and the tests between them. Only what is asked for is read."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypedDict

from django.db.models import Q

from evalhub.corpora.models import Corpus
from evalhub.scores import significance
from evalhub.scores.enabled import enabled_on
from evalhub.scores.entries import Outcome
from evalhub.scores.models import Total
from evalhub.scores.pairing import cover_the_same
from evalhub.scores.significance import PairedTest, TotalPair
from evalhub.scores.verdicts import change_of
from evalhub.systems.models import Submission


class TestedChange(TypedDict):
    change: Outcome
    delta: float
    p_value: float
    few_documents: int


class VersionTotals:
    """The submissions come oldest first."""

    def __init__(self, corpus: Corpus, submissions: Iterable[Submission], domain: str) -> None:
        self.corpus = corpus
        self.domain = domain
        self.submissions = list(submissions)
        enabled = enabled_on(corpus)
        self.metrics = enabled.metrics()
        self.previous: dict[int, Submission] = {}
        latest: dict[int, Submission] = {}
        for submission in self.submissions:
            if before := latest.get(submission.version.system_id):
                self.previous[submission.pk] = before
            latest[submission.version.system_id] = submission
        self.newest = {submission.pk for submission in latest.values()}
        self._inputs = enabled.current_inputs()
        self._totals: dict[tuple[int, str], Total | None] = {}
        self._tests: dict[TotalPair, PairedTest] = {}

    def read(self, rows: Sequence[Submission], metrics: Collection[str]) -> None:
        """The totals that have not been read yet, in one query."""
        # A metric that can no longer be computed, for lack of references, shows no old scores.
        cells = {(one.pk, name) for one in rows for name in metrics if name in self._inputs}
        unread = cells - self._totals.keys()
        if not unread:
            return
        stored = Total.objects.filter(
            score__submission__in={submission for submission, _ in unread},
            score__metric__in={name for _, name in unread},
            domain=self.domain,
        )
        cell = ("score__submission_id", "score__metric")
        first_of_each = (
            stored.alias(is_current=Q(score__inputs__in=self._inputs.values()))
            .order_by(*cell, "-is_current", "-id")
            .distinct(*cell)
        )
        found = {
            (total.score.submission_id, total.score.metric): total
            for total in first_of_each.select_related("score").defer("units")
        }
        self._totals |= {key: found.get(key) for key in unread}

    def read_with_previous(self, rows: Sequence[Submission], metrics: Collection[str]) -> None:
        before = [self.previous[one.pk] for one in rows if one.pk in self.previous]
        self.read([*rows, *before], metrics)

    def latest(self, submission: Submission, metric: str) -> Total | None:
        """Of those that have been read: the current one, or else a stale one."""
        return self._totals.get((submission.pk, metric))

    def is_current(self, total: Total) -> bool:
        return total.score.inputs == self._inputs[total.score.metric]

    def current(self, submission: Submission, metric: str) -> Total | None:
        total = self.latest(submission, metric)
        return total if total and self.is_current(total) else None

    def with_previous(self, submission: Submission, metric: str) -> TotalPair | None:
        """The previous version's total and this one's, if both are current."""
        if submission.pk not in self.previous:
            return None
        old = self.current(self.previous[submission.pk], metric)
        new = self.current(submission, metric)
        return (old, new) if old and new else None

    def test(self, pairs: Iterable[TotalPair | None]) -> None:
        untested = [pair for pair in pairs if pair and pair not in self._tests]
        self._tests |= significance.tests(self.corpus, self.metrics, untested)

    def tested(self, pair: TotalPair | None) -> TestedChange | None:
        if pair is None or (test := self._tests.get(pair)) is None:
            return None
        higher_is_better = self.metrics[pair[1].score.metric].higher_is_better
        return {
            "change": change_of(test.delta, test.p_value, higher_is_better),
            "delta": test.delta,
            "p_value": test.p_value,
            "few_documents": test.few_documents,
        }

    def may_be(self, submission: Submission, metric: str, change: Outcome) -> bool:
        """Whether a test against the previous version could find that change."""
        pair = self.with_previous(submission, metric)
        if pair is None:
            return False
        if not cover_the_same(pair):
            return True
        old, new = pair
        has_gained = (new.value > old.value) == self.metrics[metric].higher_is_better
        return new.value != old.value and has_gained == (change == "better")
