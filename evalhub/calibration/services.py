"""Keeps calibrations current, and reads estimates from them."""

from datetime import timedelta
from typing import Any, TypedDict

from django.utils import timezone

from evalhub.calibration.models import Calibration
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.judging.results import state_of
from evalhub.scores.models import Total
from evalhub.scores.services import current_scores
from evalhub.systems.services import submissions_of

SETTLING = timedelta(minutes=2)
"""The least time between automatic refreshes, since an open campaign changes all the time."""


class Estimate(TypedDict):
    version: str
    criterion: str
    estimate: float
    error: float
    metric: str
    extrapolated: bool


def inputs_of(corpus: Corpus) -> str:
    scores = [score.pk for score in current_scores(corpus, corpus.submissions.all())]
    return fingerprint(scores, state_of(corpus).inputs)


def refresh(corpus: Corpus) -> list[Job]:
    """A job, unless the stored calibration is current."""
    inputs = inputs_of(corpus)
    if Calibration.objects.filter(corpus=corpus, inputs=inputs).exists():
        return []
    return [
        jobs.enqueue(
            corpus.project, "calibrate", f"Calibrate metrics on {corpus}", corpus=corpus.pk
        )
    ]


def refresh_all() -> None:
    tried = Job.objects.filter(kind="calibrate", created__gt=timezone.now() - SETTLING)
    recent = {arguments["corpus"] for arguments in tried.values_list("arguments", flat=True)}
    judged = Corpus.objects.filter(campaigns__isnull=False).exclude(pk__in=recent).distinct()
    for corpus in judged:
        latest = Job.objects.filter(kind="calibrate", arguments={"corpus": corpus.pk}).first()
        if latest is None or latest.state == Job.State.DONE:  # a failed one waits for a person
            refresh(corpus)


def stored(corpus: Corpus) -> dict[str, Any]:
    """The study, with whether it is stale and the estimates that follow from it."""
    calibration = Calibration.objects.filter(corpus=corpus).first()
    if calibration is None:
        return {"correlations": [], "estimates": [], "stale": True}
    stale = calibration.inputs != inputs_of(corpus)
    return {
        **calibration.result,
        "stale": stale,
        "estimates": _estimates(corpus, calibration.result["maps"]),
    }


def estimates(corpus: Corpus) -> list[Estimate]:
    maps = Calibration.objects.filter(corpus=corpus).values_list("result__maps", flat=True).first()
    return _estimates(corpus, maps) if maps else []


def _estimates(corpus: Corpus, maps: dict[str, Any]) -> list[Estimate]:
    """For MT versions that nobody has judged, from scores like those a map was fitted on."""
    machines = {
        one.pk: str(one.version)
        for one in submissions_of(corpus)
        if not one.version.system.is_human
    }
    found: list[Estimate] = []
    for criterion, line in maps.items():
        totals = Total.objects.filter(
            score__submission__in=machines, score__inputs=line["inputs"], domain=""
        )
        for submission, value in totals.exclude(score__submission__in=line["judged"]).values_list(
            "score__submission", "value"
        ):
            low, high = line["scale"]
            found.append(
                {
                    "version": machines[submission],
                    "criterion": criterion,
                    "estimate": min(max(line["intercept"] + line["slope"] * value, low), high),
                    "error": line["error"],
                    "metric": line["metric"],
                    "extrapolated": not line["fitted_from"][0] <= value <= line["fitted_from"][1],
                }
            )
    return found
