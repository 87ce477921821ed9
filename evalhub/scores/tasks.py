"""The scoring job. It streams a submission's text, so its memory does not grow with the text."""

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
from evalhub.scores.services import (
    CHECKS,
    PARTS,
    computed_inputs,
    current_scores,
    glossary_of,
    part_of,
)
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.inspections import Inspection
from evalhub.systems.models import Submission
from scoring import Batch, TestSet
from scoring.metrics.registry import create_metrics

_CHECKING_SHARE = 0.15


def score_submission(report: Progress, submission: int, part: str = "") -> None:
    """One part of the metrics, or else all."""
    parts = [part] if part else PARTS
    with ExitStack() as locks:
        for name in parts:
            locks.enter_context(advisory_lock(f"score {name}", submission))
        while not _bring_up_to_date(submission, parts, report):
            pass


def _bring_up_to_date(submission_id: int, parts: Sequence[str], report: Progress) -> bool:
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
    stale = {
        name: inputs
        for name, inputs in computed_inputs(corpus).items()
        if name not in done and part_of(name) in parts
    }
    unchecked = CHECKS in parts and submission.checked_against != corpus.fingerprint
    if CHECKS in parts and corpus.exclusion_digest:
        with transaction.atomic():
            submission.corpus = locked(
                copy(corpus)
            )  # against an import that replaces the same scores
            imported.follow_exclusions(submission)
    if not (stale or unchecked):
        return True
    testset, output = (
        as_testset(corpus, glossary_of(corpus)),
        StoredColumn(submission.texts.all(), corpus.segment_count),
    )
    inspection = Inspection.of(submission, testset) if unchecked else None
    report(_CHECKING_SHARE)
    metrics = create_metrics(stale, testset.options)
    drafts = [
        ScoreWriter.begin(submission, metric, stale[metric.name], testset) for metric in metrics
    ]
    _count(testset, output, drafts, report)
    with transaction.atomic():
        if not Corpus.objects.filter(pk=corpus.pk, revision=corpus.revision).exists():
            return False
        for draft in drafts:
            draft.publish()
        if inspection:
            inspection.store()
    return True


def _count(
    testset: TestSet, output: StoredColumn, drafts: list[ScoreWriter], report: Progress
) -> None:
    for number, positions in enumerate(testset.batches if drafts else [], 1):
        batch = Batch(testset, positions, output)
        for draft in drafts:
            draft.count(batch)
        report(_CHECKING_SHARE + (1 - _CHECKING_SHARE) * number / (len(testset.batches) + 1))
