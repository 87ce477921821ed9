"""Keeps calibrations current, and reads estimates from them."""

from datetime import timedelta
from typing import Any, TypedDict

from django.utils import timezone

from evalhub.calibration.models import Calibration
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.judging.analysis.results import entrants_of, state_of
from evalhub.judging.analysis.tables import RatingTable
from evalhub.scores.models import Total
from evalhub.scores.services import state_of_scores
from evalhub.systems.models import Submission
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
    """A version that nobody is judging changes nothing, and so gets its estimate at once. Nor does
    a campaign until it has answers."""
    entrants = list(entrants_of(corpus))
    versions = [(one.pk, str(one.version), one.version.system.is_human) for one in entrants]
    return fingerprint(state_of_scores(corpus, entrants), versions, state_of(corpus).answers)


def informative_submissions(table: RatingTable) -> list[Submission]:
    """The judged ones that can be compared. A reference matches itself perfectly, which says
    nothing about any metric."""
    references = set(table.corpus.references.values_list("digest", flat=True))
    comparable = next(iter(table.leagues(list(submissions_of(table.corpus)))), [])
    return [
        one for one in comparable if not (one.version.system.is_human and one.digest in references)
    ]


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
    """The study, with whether it is stale. Only a current one gives estimates."""
    calibration = Calibration.objects.filter(corpus=corpus).first()
    stale = calibration is None or calibration.inputs != inputs_of(corpus)
    if calibration is None or (stale and not corpus.campaigns.exists()):
        return {"correlations": [], "estimates": [], "stale": True}
    found = [] if stale else _estimates(corpus, calibration.result["maps"])
    return {**calibration.result, "stale": stale, "estimates": found}


def recommended_metric(corpus: Corpus) -> tuple[str, str]:
    """A metric and its criterion, or empty names. It stands until the next study, or verdicts
    would go by another metric for a few minutes after each judgment."""
    studies = Calibration.objects.filter(corpus=corpus, corpus__campaigns__isnull=False)
    leading = studies.values_list("result__leading", flat=True).first()
    return (leading["metric"], leading["criterion"]) if leading else ("", "")


def has_stale_study(corpus: Corpus) -> bool:
    study = stored(corpus)
    return bool(study["stale"] and study["correlations"])


def estimates(corpus: Corpus) -> list[Estimate]:
    found = Calibration.objects.filter(corpus=corpus).values_list("inputs", "result__maps").first()
    if found is None:
        return []
    inputs, maps = found
    return _estimates(corpus, maps) if maps and inputs == inputs_of(corpus) else []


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
