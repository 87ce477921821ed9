"""The drops that a system has not recovered from. They are worked out each time, never stored."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

from evalhub.corpora.models import Corpus
from evalhub.scores import results, significance
from evalhub.scores.models import Total
from evalhub.scores.services import DEFAULT_METRIC, computed_inputs
from evalhub.systems.models import Submission, System
from evalhub.systems.services import submissions_of
from scoring import Metric, metric_classes

VERSIONS_WATCHED = 20


class Regression(NamedTuple):
    submission: Submission
    verdict: str
    path: str

    def __str__(self) -> str:
        return f"{self.submission.corpus}: {self.verdict}"


def standing(system: System, corpus: Corpus) -> list[Regression]:
    """Each version that is significantly worse than the one before it, while the newest that has
    a score is worse than that one too. Oldest first."""
    newest_first = submissions_of(corpus).filter(version__system=system).reverse()
    submissions = list(newest_first[:VERSIONS_WATCHED])[::-1]
    current = Total.objects.filter(
        score__submission__in=submissions,
        score__inputs=computed_inputs(corpus).get(DEFAULT_METRIC, ""),
        domain="",
    )
    totals = {x.score.submission_id: x for x in current.select_related("score").defer("units")}
    scored = [totals[one.pk] for one in submissions if one.pk in totals]
    metric, found = metric_classes()[DEFAULT_METRIC](), []
    for old, new in pairwise(submissions):
        if old.pk not in totals or new.pk not in totals:
            continue
        drop = _drop(metric, totals[old.pk], totals[new.pk])
        if drop and _drop(metric, totals[old.pk], scored[-1]):
            query = urlencode({"old": old.version, "new": new.version, "metric": metric.name})
            path = f"{reverse('compare', args=[corpus.pk])}?{query}"
            verdict = results.verdict(new.version, old.version, metric.label, drop)
            found.append(Regression(new, verdict, path))
    return found


def standing_around(submissions: Iterable[Submission]) -> list[Regression]:
    """Those of their systems, on their corpora."""
    places = dict.fromkeys((one.version.system, one.corpus) for one in submissions)
    return [drop for system, corpus in places for drop in standing(system, corpus)]


def _drop(metric: Metric, old: Total, new: Total) -> dict[str, object] | None:
    """The test's result, if the new score is significantly lower."""
    delta = new.value - old.value
    if delta >= 0:
        return None
    p_value = significance.tests({metric.name: metric}, [(old, new)])[old, new].p_value
    if results.change_of(delta, p_value, metric.higher_is_better) != "worse":
        return None
    return {
        "change": "worse",
        "delta": delta,
        "p_value": p_value,
        "few_documents": new.few_documents,
    }
