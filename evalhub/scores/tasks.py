"""The job of the free metrics. It streams a submission's text, so its memory does not grow."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import copy

from django.db import transaction

from evalhub.core.edits import locked
from evalhub.core.locks import advisory_lock
from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.scores import imported, patching
from evalhub.scores.failures import Failures
from evalhub.scores.services import (
    CHECKS,
    PARTS,
    computed_inputs,
    current_scores,
    glossary_of,
    metrics_for,
    part_of,
    score_by_fitted,
)
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.inspections import Inspection, output_of
from evalhub.systems.models import Submission
from scoring import Batch, TestSet
from scoring.metrics.declarations import Cost

_CHECKING_SHARE = 0.15


def score_or_fail(report: Progress, submission: int, part: str = "") -> None:
    score_submission(report, submission, part).raise_any()


def score_submission(report: Progress, submission: int, part: str = "") -> Failures:
    """One part of the metrics, or else all. Those that do not fail have their scores stored."""
    parts = [part] if part else PARTS
    failures = Failures()
    with ExitStack() as locks:
        for name in parts:
            locks.enter_context(advisory_lock(f"score {name}", submission))
        while not _bring_up_to_date(submission, parts, report, failures):
            failures.clear()
    score_by_fitted(get_or_fail(Submission, submission))
    return failures


def _bring_up_to_date(
    submission_id: int, parts: Sequence[str], report: Progress, failures: Failures
) -> bool:
    """False if the references changed meanwhile, in which case nothing is kept."""
    submission = get_or_fail(Submission, submission_id)
    corpus = submission.corpus
    unfinished = submission.scores.filter(complete=False)
    unfinished.filter(
        pk__in=[one.pk for one in unfinished if part_of(one.metric) in parts]
    ).delete()
    if not patching.patch(submission):
        return False
    done = {score.metric for score in current_scores(corpus, [submission])}
    free = {name for name, metric in metrics_for(corpus).items() if metric.cost == Cost.FREE}
    stale = {
        name: inputs
        for name, inputs in computed_inputs(corpus).items()
        if name in free and name not in done and part_of(name) in parts
    }
    unchecked = CHECKS in parts and submission.checked_against != corpus.fingerprint
    if CHECKS in parts and corpus.exclusion_digest:
        with transaction.atomic():
            # Locked against an import that replaces the same scores.
            submission.corpus = locked(copy(corpus))
            imported.follow_exclusions(submission)
    if not (stale or unchecked):
        return True
    testset = as_testset(corpus, glossary_of(corpus))
    output = output_of(submission)
    inspection = Inspection.of(submission, testset) if unchecked else None
    report(_CHECKING_SHARE)
    drafts = []
    for name, metric in metrics_for(corpus, testset.options).items():
        if name in stale:
            with failures.caught(name):
                drafts.append(ScoreWriter.begin(submission, metric, stale[name], testset))
    _count(testset, output, drafts, report, failures)
    with transaction.atomic():
        if not Corpus.objects.filter(pk=corpus.pk, revision=corpus.revision).exists():
            return False
        for draft in drafts:
            if draft.metric.name not in failures:
                with failures.caught(draft.metric.name):
                    draft.publish()
            if draft.metric.name in failures:
                draft.score.delete()
        if inspection:
            inspection.store()
    return True


def _count(
    testset: TestSet,
    output: StoredColumn,
    drafts: list[ScoreWriter],
    report: Progress,
    failures: Failures,
) -> None:
    for number, positions in enumerate(testset.batches if drafts else [], 1):
        batch = Batch(testset, positions, output)
        for draft in drafts:
            if draft.metric.name not in failures:
                with failures.caught(draft.metric.name):
                    draft.count(batch)
        report(_CHECKING_SHARE + (1 - _CHECKING_SHARE) * number / (len(testset.batches) + 1))
