"""Whole leaderboards and histories, for the API, commands and reports."""

from evalhub.corpora.models import Corpus
from evalhub.scores.entries import Results
from evalhub.scores.table import ScoreTable
from evalhub.systems.models import System
from evalhub.systems.services import submissions_of
from scoring import InputError

__all__ = ["Results", "history", "history_table", "leaderboard"]


def leaderboard(
    corpus: Corpus,
    metric: str | None = None,
    domain: str = "",
    newest: bool = False,
    *,
    test_all: bool = True,
) -> Results:
    """Best first. Without `test_all`, only the changes in `metric` are tested."""
    table = ScoreTable(corpus, submissions_of(corpus), metric, domain)
    if not newest:
        table.totals.read(
            table.submissions, table.metrics
        )  # or ranking would take a query of its own
    return table.results(table.ranked(newest), test_all)


def history(
    system: System,
    corpus: Corpus,
    metric: str | None = None,
    domain: str = "",
    latest: int = 0,
    *,
    submission: int | None = None,
    test_all: bool = True,
) -> Results:
    """Oldest first, of all versions, the `latest` few, or the one `submission` with that id."""
    table = history_table(system, corpus, metric, domain, latest)
    if submission is None:
        return table.results(table.submissions, test_all)
    if rows := [one for one in table.submissions if one.pk == submission]:
        return table.results(rows, test_all)
    raise InputError(f"{system} has no submission {submission} on {corpus}.")


def history_table(
    system: System, corpus: Corpus, metric: str | None = None, domain: str = "", latest: int = 0
) -> ScoreTable:
    stored = submissions_of(corpus).filter(version__system=system)
    submissions = list(stored.reverse()[:latest])[::-1] if latest else list(stored)
    return ScoreTable(corpus, submissions, metric, domain)
