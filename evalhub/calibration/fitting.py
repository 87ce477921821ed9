"""Fits a metric to the judges of some corpora, from the scores that are stored."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from django.db import transaction
from django.utils import timezone

from evalhub.accounts.models import Project
from evalhub.calibration.services import informative_submissions
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.judging.analysis.pooling import WHOLE_CORPUS, tables_of
from evalhub.judging.analysis.tables import RatingTable
from evalhub.judging.models import Criterion
from evalhub.metrics import services as metrics
from evalhub.scores.enabled import enabled_on
from evalhub.scores.fitted import lengths_of
from evalhub.scores.services import current_scores, queue_metric
from evalhub.scores.statistics import segment_scores
from scoring import InputError
from scoring.fitting import JudgedScores, assess, fit

ENOUGH_COVERAGE = 0.9
"""The share of the judged translations that a metric must have scored, unless it is named."""
_NOT_BY_SEGMENT = ("ltv-p", "ltv-r", "ltv-f", "terms")
"""Their scores depend on the rest of the corpus, and so mean something else on another."""


def request_fit(
    project: Project, name: str, on: Sequence[Corpus], label: str, inputs: Sequence[str] = ()
) -> Job:
    """Fitting a name again replaces its model, and then its scores."""
    if not on:
        raise InputError("Name a corpus with judgments to fit it on.")
    name = metrics.check_fitted_name(project, name)
    for corpus in on:
        metrics.check_project(project, corpus)
        label = _criterion_named(corpus, label)
        usable = candidates(corpus)
        if unknown := [one for one in inputs if one.lower() not in usable]:
            raise InputError(
                f"{corpus} has no {unknown[0]} to fit from. It has: {', '.join(usable)}."
            )
    arguments = {
        "name": name,
        "corpora": sorted({corpus.pk for corpus in on}),
        "label": label,
        "inputs": list(dict.fromkeys(one.lower() for one in inputs)),
    }
    return jobs.enqueue(project, "fit", f"Fit the metric {name}", False, **arguments)


def criteria_to_fit(corpus: Corpus) -> list[str]:
    """Those that give each segment a score of its own."""
    criteria = Criterion.objects.filter(campaign__in=corpus.campaigns.filter(WHOLE_CORPUS))
    return sorted(
        {
            one.name
            for one in criteria
            if one.protocol.widget != "pair" and not one.protocol.whole_documents
        }
    )


def _criterion_named(corpus: Corpus, label: str) -> str:
    known = criteria_to_fit(corpus)
    for name in known:
        if name.casefold() == label.casefold():
            return name
    choices = ", ".join(known) or "none"
    raise InputError(f"{corpus} has no judgments of {label} for each segment. It has: {choices}.")


def candidates(corpus: Corpus) -> list[str]:
    enabled = enabled_on(corpus)
    return [
        name
        for name in enabled.usable()
        if name not in enabled.fitted and enabled.rows[name].kind not in _NOT_BY_SEGMENT
    ]


def fit_metric(
    report: Progress, name: str, corpora: list[int], label: str, inputs: list[str]
) -> None:
    on = [get_or_fail(Corpus, corpus) for corpus in corpora]
    tables = [_table_of(corpus, label) for corpus in on]
    protocol = tables[0].protocol
    scales = {(x.protocol.low, x.protocol.high, x.protocol.higher_is_better) for x in tables}
    if len(scales) > 1:
        raise InputError(f"These corpora have {label} on different scales.")
    offered = [candidates(corpus) for corpus in on]
    names = [one for one in inputs or offered[0] if all(one in there for there in offered)]
    judged, left_out = _complete(_judged_scores(tables, names), keeps_all=bool(inputs))
    report(0.5)
    of_first = enabled_on(on[0]).metrics()
    agrees = [of_first[one].higher_is_better == protocol.higher_is_better for one in judged.metrics]
    assessment = assess(judged._replace(scores=np.where(agrees, judged.scores, -judged.scores)))
    found = {
        "label": label,
        "on": corpora,
        "date": timezone.localdate().isoformat(),
        "simulated": any(table.simulated for table in tables),
        "higher_is_better": protocol.higher_is_better,
        "left_out": left_out,
        "assessment": assessment,
        "model": asdict(fit(judged)),
    }
    with transaction.atomic():
        metric = metrics.store_fitted(on, name, found)
        for corpus in metric.project.corpora.filter(pk__in=metrics.enabled_corpora(metric)):
            queue_metric(corpus, name)


def _table_of(corpus: Corpus, label: str) -> RatingTable:
    if table := next(tables_of(corpus, only=label), None):
        return table
    raise InputError(f"Nobody has judged {corpus} for {label} yet.")


def _judged_scores(tables: list[RatingTable], names: list[str]) -> JudgedScores:
    if not names:
        raise InputError("These corpora share no metric to fit from.")
    parts: list[JudgedScores] = []
    first_segment = 0
    for table in tables:
        parts += _versions_of(table, names, first_segment)
        first_segment += table.corpus.segment_count
    if not parts:
        raise InputError("No version has been judged but the references.")
    _, *columns = zip(*parts, strict=True)
    return JudgedScores(names, *map(np.concatenate, columns))


def _versions_of(table: RatingTable, names: list[str], offset: int) -> Iterator[JudgedScores]:
    """`offset` keeps the numbers of its segments and documents apart from other corpora's."""
    corpus = table.corpus
    known = enabled_on(corpus).metrics()
    lengths = lengths_of(corpus)
    for submission in informative_submissions(table):
        labels, counts = table.means(submission).T
        is_judged = counts > 0
        positions = table.numbers[is_judged] - 1
        scores = np.full((len(positions), len(names)), np.nan)
        for score in current_scores(corpus, [submission]):
            if score.metric in names:
                values = segment_scores(score, known[score.metric], corpus)
                scores[:, names.index(score.metric)] = values[positions]
        yield JudgedScores(
            names,
            scores,
            lengths[positions],
            labels[is_judged],
            table.documents[is_judged] + offset,
            positions + offset,
            np.full(len(positions), submission.pk),
        )


def _complete(judged: JudgedScores, *, keeps_all: bool) -> tuple[JudgedScores, list[str]]:
    """The rows that have every score, and the metrics that were left out for lacking many."""
    coverage = (~np.isnan(judged.scores)).mean(axis=0)
    is_kept = keeps_all | (coverage >= ENOUGH_COVERAGE * coverage.max())
    names = np.array(judged.metrics)
    kept = judged._replace(metrics=names[is_kept].tolist(), scores=judged.scores[:, is_kept])
    return kept.only(np.count_nonzero(np.isnan(kept.scores), axis=1) == 0), names[~is_kept].tolist()
