"""Gathers the evidence for verdicts on versions against their previous ones."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from evalhub.scores import verdicts
from evalhub.scores.entries import Outcome, Verdict
from evalhub.scores.judged import JudgedFindings, findings_on
from evalhub.scores.totals import VersionTotals
from evalhub.scores.verdicts import Evidence
from evalhub.systems.models import Submission

_OPPOSITES: dict[str, Outcome] = {"better": "worse", "worse": "better"}


class Weighing:
    def __init__(self, totals: VersionTotals, metric: str, criterion: str) -> None:
        self.totals = totals
        self.metric = metric
        self.criterion = criterion

    @cached_property
    def judged(self) -> JudgedFindings:
        return findings_on(self.totals.corpus, wait=bool(self.criterion))

    def verdicts(self, submissions: Sequence[Submission]) -> dict[int, Verdict | None]:
        """Their changes in the metric must have been tested."""
        totals = self.totals
        rows = [one for one in submissions if one.pk in totals.previous]
        # Only a significant change can be contradicted, so only about those are others asked.
        opposites = {one: change for one in rows if (change := self._opposite_of_lead(one))}
        totals.read_with_previous(list(opposites), totals.metrics)
        totals.test(
            totals.with_previous(one, name)
            for one, opposite in opposites.items()
            for name in totals.metrics
            if totals.may_be(one, name, opposite)
        )
        found = {}
        for one in rows:
            evidence = self._of_metrics(one, totals.metrics)
            if self.criterion or one in opposites:
                evidence += self._of_judges(one)
            versions = one.version, totals.previous[one.pk].version
            found[one.pk] = verdicts.verdict_on(*versions, evidence, self.metric, self.criterion)
        return found

    def _opposite_of_lead(self, submission: Submission) -> Outcome | None:
        evidence = self._of_metrics(submission, [self.metric])
        if self.criterion:
            evidence += self._of_judges(submission)
        lead = verdicts.leading(evidence, self.metric, self.criterion)
        return _OPPOSITES.get(lead.change) if lead else None

    def _of_metrics(self, submission: Submission, names: Iterable[str]) -> list[Evidence]:
        """Those of them that have been tested."""
        totals = self.totals
        return [
            Evidence.of_metric(totals.metrics[name], test)
            for name in names
            if (test := totals.tested(totals.with_previous(submission, name)))
        ]

    def _of_judges(self, submission: Submission) -> list[Evidence]:
        if self.totals.domain:
            return []
        previous = self.totals.previous[submission.pk].version.label
        return self.judged.changes.get((submission.pk, previous), [])
