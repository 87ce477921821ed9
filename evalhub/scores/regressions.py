"""The drops that a system has not recovered from. They are worked out each time, never stored."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

from evalhub.corpora.models import Corpus
from evalhub.scores import significance, verdicts
from evalhub.scores.models import Total
from evalhub.scores.services import computed_inputs, metric_named
from evalhub.scores.significance import PairedTest, TotalPair
from evalhub.systems.models import Submission, System
from evalhub.systems.services import submissions_of
from scoring import Metric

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
    metric = metric_named(corpus, None)
    totals = _current_totals(corpus, metric, submissions)
    if not totals:
        return []
    newest = next(totals[one.pk] for one in reversed(submissions) if one.pk in totals)
    suspects = {}
    for old, new in pairwise(submissions):
        if old.pk in totals and new.pk in totals:
            before = totals[old.pk]
            pairs = [(before, totals[new.pk]), (before, newest)]
            if all(_is_behind(after, before, metric) for _, after in pairs):
                suspects[old, new] = pairs
    if not suspects:
        return []
    drops = _drops(corpus, metric, [pair for pairs in suspects.values() for pair in pairs])
    return [
        _regression(corpus, metric, old, new, drops[step])
        for (old, new), (step, since) in suspects.items()
        if step in drops and since in drops
    ]


def standing_around(submissions: Iterable[Submission]) -> list[Regression]:
    """Those of their systems, on their corpora."""
    places = dict.fromkeys((one.version.system, one.corpus) for one in submissions)
    return [drop for system, corpus in places for drop in standing(system, corpus)]


def _is_behind(after: Total, before: Total, metric: Metric) -> bool:
    return after.value < before.value if metric.higher_is_better else after.value > before.value


def _current_totals(
    corpus: Corpus, metric: Metric, submissions: list[Submission]
) -> dict[int, Total]:
    current = Total.objects.filter(
        score__submission__in=submissions,
        score__inputs=computed_inputs(corpus).get(metric.name, ""),
        domain="",
    )
    return {one.score.submission_id: one for one in current.select_related("score").defer("units")}


def _drops(corpus: Corpus, metric: Metric, pairs: list[TotalPair]) -> dict[TotalPair, PairedTest]:
    """The tests of those pairs whose second is significantly worse."""
    return {
        pair: test
        for pair, test in significance.tests(corpus, {metric.name: metric}, pairs).items()
        if verdicts.change_of(test.delta, test.p_value, metric.higher_is_better) == "worse"
    }


def _regression(
    corpus: Corpus, metric: Metric, old: Submission, new: Submission, test: PairedTest
) -> Regression:
    query = urlencode({"old": old.version, "new": new.version, "metric": metric.name})
    drop = {"change": "worse", **test._asdict()}
    verdict = verdicts.in_words(new.version, old.version, metric, drop)
    return Regression(new, verdict, f"{reverse('compare', args=[corpus.pk])}?{query}")
