from collections.abc import Iterable

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.scores.models import Score
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring import InputError, Metric, metric_classes
from scoring.metrics.registry import create_metrics

DEFAULT_METRIC = "chrf"


def metrics_for(corpus: Corpus) -> dict[str, Metric]:
    return {metric.name: metric for metric in create_metrics(metric_classes(), corpus.options())}


def metric_named(corpus: Corpus, name: str | None) -> Metric:
    metric, *others = create_metrics([name or DEFAULT_METRIC], corpus.options())
    if others:
        raise InputError(f"{name} names several metrics. Choose one, such as {others[-1].name}.")
    return metric


def current_inputs(corpus: Corpus) -> dict[str, str]:
    """For each metric, the `inputs` of a score that is up to date. No text is read."""
    if not corpus.has_references:
        return {}
    return {
        name: fingerprint(corpus.fingerprint, corpus.background_digest, name, metric.signature(""))
        for name, metric in metrics_for(corpus).items()
    }


def current_scores(corpus: Corpus, submissions: Iterable[Submission]) -> list[Score]:
    inputs = current_inputs(corpus).values()
    return list(Score.objects.filter(submission__in=submissions, inputs__in=inputs, complete=True))


def queue_scoring(corpus: Corpus, submissions: Iterable[Submission] | None = None) -> list[Job]:
    """A job for each of the submissions, by default all, that is not up to date."""
    submissions = list(submissions_of(corpus) if submissions is None else submissions)
    done = {(score.submission_id, score.metric) for score in current_scores(corpus, submissions)}
    wanted = current_inputs(corpus)
    return [
        jobs.enqueue(corpus.project, "score", f"Score {submission}", submission=submission.pk)
        for submission in submissions
        if submission.checked_against != corpus.fingerprint
        or any((submission.pk, name) not in done for name in wanted)
    ]


def latest_jobs(corpus: Corpus) -> list[Job]:
    """The last scoring job of each of the corpus's submissions."""
    ids = list(corpus.submissions.values_list("pk", flat=True))
    found = Job.objects.filter(
        project=corpus.project_id, kind="score", arguments__submission__in=ids
    )
    return list(found.order_by("arguments", "-id").distinct("arguments"))
