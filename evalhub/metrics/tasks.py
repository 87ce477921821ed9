"""The job that scores one version by one costly metric."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
from django.db import transaction

from evalhub.core.locks import advisory_lock
from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.jobs.runner import Cancelled, Progress, get_or_fail
from evalhub.metrics.models import ProjectMetric
from evalhub.metrics.store import ResultStore
from evalhub.scores.models import Score
from evalhub.scores.services import computed_inputs, glossary_of, metrics_for, score_by_fitted
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.models import Submission
from scoring import Batch, Span
from scoring.arrays import Array
from scoring.evaluation import seen_by
from scoring.metrics.declarations import Reads


class CostlyScoring:
    """One version under one costly metric, which sees only the texts that it says it reads."""

    def __init__(self, submission: Submission, row: ProjectMetric) -> None:
        corpus = submission.corpus
        reads = metrics_for(corpus)[row.name].reads
        testset = as_testset(corpus, glossary_of(corpus) if Reads.GLOSSARY in reads else ())
        if Reads.SOURCE not in reads:
            testset.sources = None
        self.metric = metrics_for(corpus, testset.options)[row.name]
        self.testset = seen_by(self.metric, testset)
        self.output = StoredColumn(submission.texts.all(), corpus.segment_count)
        self.store = ResultStore(row, self.metric)

    def statistics(self, report: Progress) -> Array:
        """For each segment: from the store, which first gets what it lacks."""
        self.metric.check(self.testset)
        positions_found = []
        rows_found = []
        batches = self.testset.batches
        for number, positions in enumerate(batches):
            report(number / len(batches))
            batch = Batch(self.testset, positions, self.output)
            keys = self.store.keys_of(batch)
            with closing(self.store.fill(batch, keys)) as shares:
                for share in shares:
                    report((number + share) / len(batches))
            wanted = [keys[row] for row in np.flatnonzero(batch.scored)]
            kept = self.store.look_up(wanted)
            if unanswered := len(set(wanted) - set(kept)):
                raise ValueError(f"{self.metric.name} left out {unanswered:,} of its results.")
            if wanted:
                positions_found.append(positions[batch.scored])
                rows_found.append(np.array([kept[key].statistics for key in wanted]))
        statistics = np.zeros((self.testset.size, rows_found[0].shape[1]))
        statistics[np.concatenate(positions_found)] = np.concatenate(rows_found)
        return statistics

    def spans(self, numbers: Sequence[int]) -> list[list[Span]]:
        """What the metric has marked in these segments, from 1. It computes nothing."""
        keys = self.store.keys_of(Batch(self.testset, np.array(numbers) - 1, self.output))
        kept = self.store.look_up(keys)
        return [kept[key].spans if key in kept else [] for key in keys]


def score_submission(report: Progress, submission: int, metric: int) -> None:
    with advisory_lock(f"score by metric {metric}", submission):
        while not _bring_up_to_date(submission, metric, report):
            pass
    score_by_fitted(get_or_fail(Submission, submission))


def _bring_up_to_date(submission_id: int, metric_id: int, report: Progress) -> bool:
    """False if the references changed meanwhile. The results are kept, so a second go is cheap."""
    submission = get_or_fail(Submission, submission_id)
    row = get_or_fail(ProjectMetric, metric_id)
    corpus = submission.corpus
    inputs = computed_inputs(corpus).get(row.name)
    if inputs is None:
        raise Cancelled(f"{corpus} is no longer scored by {row}.")
    if Score.objects.filter(submission=submission, inputs=inputs, complete=True).exists():
        return True
    scoring = CostlyScoring(submission, row)
    statistics = scoring.statistics(report)
    testset = scoring.testset
    with transaction.atomic():
        draft = ScoreWriter.begin(submission, scoring.metric, inputs, testset)
        for positions in testset.batches:
            draft.add(positions, statistics[positions], testset.scored[positions])
        draft.publish()
        unchanged = Corpus.objects.filter(pk=corpus.pk, revision=corpus.revision).exists()
        transaction.set_rollback(not unchanged)
    return unchanged
