from collections.abc import Collection, Iterable
from copy import copy

from django.db import transaction
from django.db.models import Count, Q

from evalhub.core.edits import locked
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora import exclusions
from evalhub.corpora.exclusions import ExclusionChange
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.metrics.models import Choice, ProjectMetric
from evalhub.scores import fitted, imported
from evalhub.scores.enabled import EnabledMetrics, enabled_on, glossary_version
from evalhub.scores.imported import behind_exclusions
from evalhub.scores.models import ImportedMetric, Score
from evalhub.scores.primary import measure_named, primary_of
from evalhub.systems import glossaries
from evalhub.systems.models import GlossaryEntry, Submission
from evalhub.systems.services import submissions_of
from scoring import Metric, Options
from scoring.metrics.declarations import Cost

CHECKS = "bleu"
"""The part that also looks for faults in the text, and takes any other free metric."""
PARTS = (CHECKS, "chrf", "ltv", "ter")
COSTLY_JOBS: dict[str, str] = {Cost.MODEL: "score-model", Cost.PAID: "score-paid"}
"""The kinds of job, each of which has a queue of its own."""
SCORING_JOBS = ("score", *COSTLY_JOBS.values())
_SPLIT_ABOVE = 100_000


def glossary_of(corpus: Corpus) -> list[tuple[str, str]]:
    entries = GlossaryEntry.objects.filter(version=glossary_version(corpus) or 0)
    return list(entries.values_list("source", "target"))


def metrics_for(corpus: Corpus, options: Options | None = None) -> dict[str, Metric]:
    """Those that are enabled on it. To compute with them, give its test set's `options`."""
    return (EnabledMetrics(corpus, options) if options else enabled_on(corpus)).metrics()


def metric_named(corpus: Corpus, name: str | None) -> Metric:
    """Without a name, the primary one, or that which serves beside a primary criterion."""
    return measure_named(corpus, name).metric


def computed_inputs(corpus: Corpus) -> dict[str, str]:
    """For each metric that EvalHub computes, the `inputs` of a current score. No text is read."""
    return enabled_on(corpus).computed_inputs


def current_inputs(corpus: Corpus) -> dict[str, str]:
    return enabled_on(corpus).current_inputs()


def state_of_scores(corpus: Corpus, submissions: Iterable[Submission]) -> str:
    """A fingerprint of their current scores, and of which way each metric counts."""
    scores = [(score.pk, score.created) for score in current_scores(corpus, submissions)]
    return fingerprint(
        scores, list(corpus.imported_metrics.values_list("name", "higher_is_better"))
    )


def lacks_scores(corpus: Corpus, submissions: Iterable[Submission]) -> bool:
    return bool(metrics_behind(corpus, submissions))


def metrics_behind(corpus: Corpus, submissions: Iterable[Submission]) -> list[Metric]:
    """Those that EvalHub computes, and by which any of them has a stale score or none."""
    submissions = set(submissions)
    enabled = enabled_on(corpus)
    wanted = enabled.computed_inputs.values()
    scores = Score.objects.filter(submission__in=submissions, inputs__in=wanted, complete=True)
    counts = dict(scores.order_by().values_list("metric").annotate(Count("pk")))
    return [one for one in enabled.computable() if counts.get(one.name, 0) < len(submissions)]


def current_scores(corpus: Corpus, submissions: Iterable[Submission]) -> list[Score]:
    inputs = current_inputs(corpus).values()
    return list(Score.objects.filter(submission__in=submissions, inputs__in=inputs, complete=True))


def queue_scoring(
    corpus: Corpus,
    submissions: Iterable[Submission] | None = None,
    costly: Collection[str] | None = None,
) -> list[Job]:
    """A job for each of the submissions, by default all, that is not up to date, and one more for
    each costly metric that it lacks. `costly` names those that may run, if not all may;
    an empty name is the primary one."""
    submissions = list(submissions_of(corpus) if submissions is None else submissions)
    enabled = enabled_on(corpus)
    metrics = enabled.computable()
    if costly is not None:
        names = _with_their_inputs(enabled, costly)
        metrics = [one for one in metrics if one.cost == Cost.FREE or one.name in names]
    to_check = _to_check(corpus, submissions) | fitted_behind(enabled).keys()
    return _queue_stale(enabled, metrics, submissions, to_check)


def _with_their_inputs(enabled: EnabledMetrics, names: Collection[str]) -> set[str]:
    found = {name or primary_of(enabled.corpus).metric.name for name in names}
    for name in found & enabled.fitted.keys():
        found.update(enabled.fitted[name].model.metrics)
    return found


def fitted_behind(enabled: EnabledMetrics) -> dict[int, list[fitted.Fitted]]:
    return fitted.behind(enabled.corpus, enabled.fitted, enabled.current_inputs())


def score_by_fitted(submission: Submission) -> None:
    """After any other score of it has been stored."""
    if not enabled_on(submission.corpus).fitted:
        return
    with transaction.atomic():
        # Locked against corrections, imports and the submission's other jobs.
        submission.corpus = locked(copy(submission.corpus))
        enabled = enabled_on(submission.corpus)
        for metric in fitted_behind(enabled).get(submission.pk, []):
            fitted.score(submission, metric, enabled.metrics(), enabled.current_inputs())


def queue_free_scoring(corpus: Corpus) -> list[Job]:
    return queue_scoring(corpus, costly=())


def _to_check(corpus: Corpus, submissions: list[Submission]) -> set[int]:
    behind = {submission for submission, _ in behind_exclusions(corpus)}
    unchecked = {one.pk for one in submissions if one.checked_against != corpus.fingerprint}
    return unchecked | behind


def queue_metric(corpus: Corpus, name: str) -> list[Job]:
    """The same for one metric, which starts no other's costly work."""
    enabled = enabled_on(corpus)
    metrics = [metric for metric in enabled.computable() if metric.name == name]
    return _queue_stale(enabled, metrics, list(submissions_of(corpus)), set(fitted_behind(enabled)))


def _queue_stale(
    enabled: EnabledMetrics,
    metrics: list[Metric],
    submissions: list[Submission],
    to_check: set[int],
) -> list[Job]:
    corpus = enabled.corpus
    done = {(score.submission_id, score.metric) for score in current_scores(corpus, submissions)}
    split = corpus.segment_count > _SPLIT_ABOVE and not jobs.are_kept_here()
    free = []
    costly = []
    for submission in submissions:
        stale = [metric for metric in metrics if (submission.pk, metric.name) not in done]
        parts = {part_of(metric.name) for metric in stale if metric.cost == Cost.FREE}
        if submission.pk in to_check:
            parts.add(CHECKS)
        if split:
            free += [_queue(corpus, submission, part) for part in sorted(parts)]
        elif parts:
            free.append(_queue(corpus, submission))
        costly += [
            _queue_costly(corpus, submission, enabled.rows[metric.name], metric.cost)
            for metric in stale
            if metric.cost != Cost.FREE
        ]
    return free + costly


def _queue_costly(corpus: Corpus, submission: Submission, metric: ProjectMetric, cost: str) -> Job:
    title = f"Score {submission} ({metric})"
    kind = COSTLY_JOBS[cost]
    return jobs.enqueue(corpus.project, kind, title, submission=submission.pk, metric=metric.pk)


def _queue(corpus: Corpus, submission: Submission, part: str = "") -> Job:
    title = f"Score {submission} ({part})" if part else f"Score {submission}"
    arguments = {"submission": submission.pk, "part": part}
    return jobs.enqueue(corpus.project, "score", title, corpus.is_small, **arguments)


def change_exclusions(
    corpus: Corpus, exclude: Collection[int] = (), include: Collection[int] = ()
) -> tuple[ExclusionChange, list[Job]]:
    """Change which segments are kept out of scores, and score again."""
    change = exclusions.change(corpus, exclude, include)
    corpus.refresh_from_db()
    return change, queue_free_scoring(corpus) if change.changed else []


def set_reads_reference(row: ImportedMetric, reads_reference: bool) -> None:
    imported.set_reads_reference(row, reads_reference)
    queue_metric(row.corpus, row.name)  # for the fitted metrics that read it


def set_terms(submission: Submission) -> list[Job]:
    glossaries.choose(submission)
    return queue_free_scoring(submission.corpus)


def part_of(metric: str) -> str:
    """Metrics that share their counting stay together when workers share a large submission."""
    return next((part for part in PARTS if metric.startswith(part)), CHECKS)


def latest_jobs(corpus: Corpus) -> list[Job]:
    """The last scoring jobs of each of the corpus's submissions, but for disabled metrics'."""
    ids = list(corpus.submissions.values_list("pk", flat=True))
    enabled = Choice.objects.filter(corpus=corpus, enabled=True).values_list("metric", flat=True)
    costly = Q(kind__in=COSTLY_JOBS.values(), arguments__metric__in=list(enabled))
    found = Job.objects.filter(
        Q(kind="score") | costly, project=corpus.project_id, arguments__submission__in=ids
    )
    return list(found.order_by("arguments", "-id").distinct("arguments"))
