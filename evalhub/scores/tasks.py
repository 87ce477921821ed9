"""The scoring job. It streams a submission's text, so its memory does not grow with the text."""

import numpy as np
from django.db import transaction

from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.jobs.locks import held
from evalhub.jobs.runner import Progress
from evalhub.scores.models import Score, Total
from evalhub.scores.services import current_inputs, current_scores
from evalhub.scores.statistics import BlockWriter, pack
from evalhub.systems.models import Submission
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array
from scoring.checks import inspect
from scoring.evaluation import batch_statistics, notes_for
from scoring.metrics.registry import create_metrics
from scoring.stats.resampling import interval
from scoring.stats.units import units_by_scope

_CHECKING_SHARE = 0.15


def score_submission(report: Progress, submission: int) -> None:
    with held("submission", submission):
        while not _bring_up_to_date(submission, report):
            pass


def _bring_up_to_date(submission_id: int, report: Progress) -> bool:
    """False if the references changed meanwhile, in which case nothing is kept."""
    submission = Submission.objects.select_related("corpus").filter(pk=submission_id).first()
    if submission is None:
        raise InputError("The submission was deleted.")
    corpus = submission.corpus
    submission.scores.filter(complete=False).delete()
    done = {score.metric for score in current_scores(corpus, [submission])}
    stale = {name: inputs for name, inputs in current_inputs(corpus).items() if name not in done}
    if not stale and submission.checked_against == corpus.fingerprint:
        return True
    testset, output = as_testset(corpus), StoredColumn(submission.texts.all(), corpus.segment_count)
    findings = inspect(testset, output)
    report(_CHECKING_SHARE)
    metrics = create_metrics(stale, testset.options)
    drafts = [_Draft(submission, metric, stale[metric.name], testset) for metric in metrics]
    _count(testset, output, drafts, report)
    with transaction.atomic():
        if not Corpus.objects.filter(pk=corpus.pk, revision=corpus.revision).exists():
            return False
        for draft in drafts:
            draft.publish()
        submission.warnings, submission.untranslated = findings.warnings(), findings.untranslated
        submission.checked_against = corpus.fingerprint
        submission.save(update_fields=["warnings", "untranslated", "checked_against"])
    return True


def _count(
    testset: TestSet, output: StoredColumn, drafts: list["_Draft"], report: Progress
) -> None:
    for number, positions in enumerate(testset.batches if drafts else [], 1):
        batch = Batch(testset, positions, output)
        for draft in drafts:
            draft.add(batch)
        report(_CHECKING_SHARE + (1 - _CHECKING_SHARE) * number / (len(testset.batches) + 1))


class _Draft:
    """A score that is being counted."""

    def __init__(
        self, submission: Submission, metric: Metric, inputs: str, testset: TestSet
    ) -> None:
        metric.check(testset)
        self.metric, self.scopes = metric, units_by_scope(testset)
        self.scopes = {domain: units for domain, units in self.scopes.items() if domain != ""}
        self.score = Score.objects.create(
            submission=submission,
            metric=metric.name,
            inputs=inputs,
            signature=metric.signature(testset.nrefs),
            notes=notes_for(metric, testset),
        )
        self.blocks = BlockWriter(self.score)
        self.sums: dict[object, Array] = {}

    def add(self, batch: Batch) -> None:
        statistics = batch_statistics(self.metric, batch)
        rows = np.column_stack([statistics, batch.scored])
        self.blocks.write(rows, last=batch.positions is batch.testset.batches[-1])
        for domain, units in self.scopes.items():
            self.sums[domain] = self.sums.get(domain, 0) + units.totals(statistics, batch.positions)

    def publish(self) -> None:
        Total.objects.bulk_create(map(self._total, self.scopes), batch_size=20)
        self.score.complete = True
        self.score.save(update_fields=["complete"])

    def _total(self, domain: object) -> Total:
        units, sums = self.scopes[domain], self.sums[domain]
        low, high = interval(self.metric, sums) or (None, None)
        return Total(
            score=self.score,
            domain=str(domain or ""),
            value=float(self.metric.score(sums.sum(axis=0))),
            low=low,
            high=high,
            segments=len(units.positions),
            resampled=units.kind,
            units=pack(sums),
        )
