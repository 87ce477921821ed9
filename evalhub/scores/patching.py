"""Brings a submission's scores and warnings up to date after a few corrections of references.

Only the corrected segments are read. What cannot be done so is left to the scoring job.
"""

import logging

from django.db import transaction

from evalhub.core.edits import locked
from evalhub.corpora.models import Corpus
from evalhub.corpora.revisions import EarlierRevision, earlier_revisions
from evalhub.corpora.services import as_testset
from evalhub.jobs import services as jobs
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.scores.models import Score
from evalhub.scores.patches import patch_score
from evalhub.scores.services import computed_inputs, glossary_of, metrics_for, queue_free_scoring
from evalhub.systems.inspections import Inspection
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring import Metric
from scoring.metrics.declarations import Cost

MOST_SEGMENTS = 1000
"""More are scored afresh: scattered over a corpus, they touch most of what is stored."""
logger = logging.getLogger(__name__)


def follow_references(corpus: Corpus) -> None:
    """Patches are quick jobs of their own, so that none waits for a version's slow metrics."""
    latest = next(earlier_revisions(corpus), None)
    if latest and _is_near(latest):
        for submission in submissions_of(corpus):
            title = f"Follow corrections in {submission}"
            jobs.enqueue(corpus.project, "patch", title, quick=True, submission=submission.pk)
    queue_free_scoring(corpus)


def patch_submission(report: Progress, submission: int) -> None:
    while not patch(get_or_fail(Submission, submission)):
        report(0)


@transaction.atomic
def patch(submission: Submission) -> bool:
    """False if the references changed meanwhile, in which case nothing is kept."""
    corpus = submission.corpus
    if not corpus.earlier_fingerprints:
        return True
    locked(submission)  # against another job that patches it
    submission.corpus = corpus  # as the caller read it, and not as it may be by now
    _patch_what_is_stale(submission)
    if Corpus.objects.filter(pk=corpus.pk, revision=corpus.revision).exists():
        return True
    transaction.set_rollback(True)
    return False


def _patch_what_is_stale(submission: Submission) -> None:
    corpus = submission.corpus
    revisions = list(earlier_revisions(corpus))
    patchable = {name for name, metric in metrics_for(corpus).items() if _is_patchable(metric)}
    inputs = computed_inputs(corpus)
    begun = set(submission.scores.values_list("inputs", flat=True))
    stale = {name for name in inputs if name in patchable and inputs[name] not in begun}
    earlier_scores = _earlier_scores(submission, stale, revisions)
    last_checked = _last_checked(submission, revisions)
    if not (earlier_scores or last_checked):
        return

    testset = as_testset(corpus, glossary_of(corpus))
    inspection = Inspection.stored(submission, last_checked.corpus if last_checked else corpus)
    if inspection:
        if last_checked:
            inspection.follow(last_checked, testset)
            inspection.store()
        inspection.lend_counts(testset)
    metrics = metrics_for(corpus, testset.options)
    for score, revision in earlier_scores:
        metric = metrics[score.metric]
        try:
            patch_score(score, metric, inputs[score.metric], testset, revision.corrected)
        except Exception:  # a plug-in can raise anything, and the scoring job then reports it
            logger.exception("%s could not be patched, and is left to be scored afresh", score)


def _earlier_scores(
    submission: Submission, metrics: set[str], revisions: list[EarlierRevision]
) -> list[tuple[Score, EarlierRevision]]:
    """Of each metric, the latest score that only a few corrections keep from being current."""
    complete = submission.scores.filter(complete=True, coverage="", metric__in=metrics)
    by_inputs = {score.inputs: score for score in complete}
    wanted = {score.metric for score in by_inputs.values()}
    found = []
    for revision in revisions:
        if not (wanted and _is_near(revision)):
            break
        for name, inputs in computed_inputs(revision.corpus).items():
            if name in wanted and inputs in by_inputs:
                wanted.remove(name)
                found.append((by_inputs[inputs], revision))
    return found


def _last_checked(
    submission: Submission, revisions: list[EarlierRevision]
) -> EarlierRevision | None:
    """The revision that its warnings are of, if that is only a few corrections behind."""
    if submission.checked_against == submission.corpus.fingerprint:
        return None
    for revision in revisions:
        if revision.corpus.fingerprint == submission.checked_against and _is_near(revision):
            return revision
    return None


def _is_patchable(metric: Metric) -> bool:
    """A costly metric keeps its results by text instead, and runs only when it is asked to."""
    return metric.is_per_segment and metric.cost == Cost.FREE


def _is_near(revision: EarlierRevision) -> bool:
    return len(revision.corrected) <= MOST_SEGMENTS
