from collections.abc import Collection, Iterable

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora import exclusions
from evalhub.corpora.exclusions import ExclusionChange
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.scores.imported import Imported, behind_exclusions, inputs_of
from evalhub.scores.models import Score
from evalhub.systems import glossaries
from evalhub.systems.models import GlossaryEntry, Submission
from evalhub.systems.services import submissions_of
from scoring import InputError, Metric, metric_classes
from scoring.metrics.registry import create_metrics
from scoring.stats import units

DEFAULT_METRIC = "chrf"
CHECKS = "bleu"
"""The part that also looks for faults in the text, and takes any other metric."""
PARTS = (CHECKS, "chrf", "ltv", "ter")
_SPLIT_ABOVE = 100_000


def _glossary_version(corpus: Corpus) -> int | None:
    """All versions are held to one glossary, or their `terms` could not be compared."""
    version = glossaries.chosen_for(corpus)
    return version.pk if version else None


def glossary_of(corpus: Corpus) -> list[tuple[str, str]]:
    return list(
        GlossaryEntry.objects.filter(version=_glossary_version(corpus) or 0).values_list(
            "source", "target"
        )
    )


def _computed(corpus: Corpus, glossary: int | None) -> list[Metric]:
    return create_metrics([*metric_classes(), *["terms"] * bool(glossary)], corpus.options())


def metrics_for(corpus: Corpus) -> dict[str, Metric]:
    imported = [Imported(one.name, one.higher_is_better) for one in corpus.imported_metrics.all()]
    return {
        metric.name: metric for metric in [*_computed(corpus, _glossary_version(corpus)), *imported]
    }


def metric_named(corpus: Corpus, name: str | None) -> Metric:
    metrics = metrics_for(corpus)
    if metric := metrics.get((name or DEFAULT_METRIC).lower()):
        return metric
    raise InputError(f"{corpus} has no metric {name!r}. Choose from: {', '.join(metrics)}.")


def computed_inputs(corpus: Corpus) -> dict[str, str]:
    """For each metric that EvalHub computes, the `inputs` of a current score. No text is read."""
    if not corpus.has_references:
        return {}
    glossary, texts = _glossary_version(corpus), (corpus.fingerprint, corpus.background_digest)
    inputs = {}
    for metric in _computed(corpus, glossary):
        parts: list[object] = [*texts, metric.name, metric.signature("")]
        if metric.name == "terms":
            parts.append(glossary)
        inputs[metric.name] = _with_rule(fingerprint(*parts))
    return inputs


def current_inputs(corpus: Corpus) -> dict[str, str]:
    """With the imported metrics, whose scores stand until they are imported again."""
    imported = {
        one.name: inputs_of(one.name, corpus.exclusion_digest)
        for one in corpus.imported_metrics.all()
    }
    return computed_inputs(corpus) | imported


def _with_rule(inputs: str) -> str:
    """Added last, so that a migration can carry stored scores over to a new rule."""
    return fingerprint(inputs, units.RULE)


def state_of_scores(corpus: Corpus, submissions: Iterable[Submission]) -> str:
    """A fingerprint of their current scores, and of which way each metric counts."""
    scores = [(score.pk, score.created) for score in current_scores(corpus, submissions)]
    return fingerprint(
        scores, list(corpus.imported_metrics.values_list("name", "higher_is_better"))
    )


def lacks_scores(corpus: Corpus, submissions: Iterable[Submission]) -> bool:
    """Whether any score that EvalHub computes for them is stale or missing."""
    submissions, wanted = set(submissions), computed_inputs(corpus).values()
    scores = Score.objects.filter(submission__in=submissions, inputs__in=wanted, complete=True)
    return scores.count() < len(submissions) * len(wanted)


def current_scores(corpus: Corpus, submissions: Iterable[Submission]) -> list[Score]:
    inputs = current_inputs(corpus).values()
    return list(Score.objects.filter(submission__in=submissions, inputs__in=inputs, complete=True))


def queue_scoring(corpus: Corpus, submissions: Iterable[Submission] | None = None) -> list[Job]:
    """A job for each of the submissions, by default all, that is not up to date."""
    submissions = list(submissions_of(corpus) if submissions is None else submissions)
    done = {(score.submission_id, score.metric) for score in current_scores(corpus, submissions)}
    wanted = computed_inputs(corpus)
    behind = {submission for submission, _ in behind_exclusions(corpus)}
    split = corpus.segment_count > _SPLIT_ABOVE and not jobs.are_kept_here()
    queued = []
    for submission in submissions:
        parts = {part_of(name) for name in wanted if (submission.pk, name) not in done}
        if submission.checked_against != corpus.fingerprint or submission.pk in behind:
            parts.add(CHECKS)
        if split:
            queued += [_queue(corpus, submission, part) for part in sorted(parts)]
        elif parts:
            queued.append(_queue(corpus, submission))
    return queued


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
    return change, queue_scoring(corpus) if change.changed else []


def set_terms(submission: Submission) -> list[Job]:
    glossaries.choose(submission)
    return queue_scoring(submission.corpus)


def part_of(metric: str) -> str:
    """Metrics that share their counting stay together when workers share a large submission."""
    return next((part for part in PARTS if metric.startswith(part)), CHECKS)


def latest_jobs(corpus: Corpus) -> list[Job]:
    """The last scoring job of each of the corpus's submissions."""
    ids = list(corpus.submissions.values_list("pk", flat=True))
    found = Job.objects.filter(
        project=corpus.project_id, kind="score", arguments__submission__in=ids
    )
    return list(found.order_by("arguments", "-id").distinct("arguments"))
