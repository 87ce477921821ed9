"""The drops that a system has not recovered from. They are worked out each time, never stored."""

from collections.abc import Iterable
from typing import NamedTuple

from django.urls import reverse

from evalhub.corpora.models import Corpus
from evalhub.scores import verdicts
from evalhub.scores.entries import Entry
from evalhub.scores.results import history_table
from evalhub.scores.table import ScoreTable
from evalhub.systems.models import Submission, System

VERSIONS_WATCHED = 20


class Regression(NamedTuple):
    submission: Submission
    verdict: str
    path: str
    is_human: bool
    """Whether people found it, and not a metric."""

    def __str__(self) -> str:
        return f"{self.submission.corpus}: {self.verdict}"


def standing(system: System, corpus: Corpus) -> list[Regression]:
    """Each version that is significantly worse than the one before it, oldest first."""
    table = history_table(system, corpus, latest=VERSIONS_WATCHED)
    suspects = table.submissions if table.criterion else _behind_their_previous(table)
    entries = table.entries(suspects, [table.metric.name], tested=[table.metric.name])
    page = reverse("compare", args=[corpus.pk])
    found = []
    for at, (submission, entry) in enumerate(zip(suspects, entries, strict=True)):
        verdict = entry["verdict"]
        if not verdict or verdict["change"] != "worse":
            continue
        if verdict["is_human"]:
            stands = not any(map(_is_judged_better, entries[at + 1 :]))
        else:
            stands = _is_newest_worse(table, than=table.totals.previous[submission.pk])
        if stands:
            metric = "" if verdict["is_human"] else verdict["measure"]
            path = f"{page}?{verdicts.comparison_query(entry, metric)}"
            found.append(Regression(submission, verdict["sentence"], path, verdict["is_human"]))
    return found


def standing_around(submissions: Iterable[Submission]) -> list[Regression]:
    """Those of their systems, on their corpora."""
    places = dict.fromkeys((one.version.system, one.corpus) for one in submissions)
    return [drop for system, corpus in places for drop in standing(system, corpus)]


def _behind_their_previous(table: ScoreTable) -> list[Submission]:
    """The others need no test."""
    table.totals.read(table.submissions, [table.metric.name])
    return [
        one for one in table.submissions if table.totals.may_be(one, table.metric.name, "worse")
    ]


def _is_newest_worse(table: ScoreTable, than: Submission) -> bool:
    """Significantly. The newest version that has a score counts."""
    totals = table.totals
    newest_first = (totals.current(one, table.metric.name) for one in reversed(table.submissions))
    old = totals.current(than, table.metric.name)
    new = next(filter(None, newest_first), None)
    pair = (old, new) if old and new else None
    totals.test([pair])
    test = totals.tested(pair)
    return test is not None and test["change"] == "worse"


def _is_judged_better(entry: Entry) -> bool:
    verdict = entry["verdict"]
    return verdict is not None and verdict["is_human"] and verdict["change"] == "better"
