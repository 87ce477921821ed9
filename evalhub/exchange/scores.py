"""Imports a metric's scores for each segment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.edits import edit
from evalhub.accounts.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.exchange.naming import Versions
from evalhub.exchange.score_files import scores_by_version
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading
from evalhub.scores import services
from evalhub.scores.drafts import Draft
from evalhub.scores.models import ImportedMetric
from evalhub.systems.models import Submission
from scoring import Batch, InputError, TestSet, metric_classes
from scoring.arrays import Array


class ImportedScores(NamedTuple):
    metric: ImportedMetric
    versions: list[str]

    def __str__(self) -> str:
        versions = ", ".join(self.versions)
        return f"Imported {self.metric} for {versions}, where {_better(self.metric)} is better."


@transaction.atomic
def import_scores(
    corpus: Corpus,
    metric: str,
    file: InputFile,
    lower_is_better: bool | None = None,
    *,
    versions: Sequence[str] = (),
    numbering: str = "",
    first_segment: int | None = None,
) -> ImportedScores:
    """From a table of system, segment and score. It replaces those versions' earlier scores."""
    name = metric.strip().lower()
    check_fields(ImportedMetric, name=name)
    if name in (*metric_classes(), "ltv", "terms"):
        raise InputError(f"{name} is computed by EvalHub. Import these scores under another name.")
    named = Versions(corpus, file, versions)
    tables = scores_by_version(corpus, file, Reading(), named, numbering, first_segment)
    for submission, values in tables.items():
        if len(gaps := np.flatnonzero(np.isnan(values))):
            raise file.error(f"{submission.version} has no score for segment {gaps[0] + 1}.")
    imported = _metric(corpus, name, lower_is_better, list(tables))
    stored, chosen = as_testset(corpus), services.metrics_for(corpus)[name]
    # Every segment counts, with a reference or without.
    domains = [stored.domain_names[index] for index in stored.domains] or None
    testset = TestSet(
        [["-"] * stored.size],
        documents=stored.documents,
        domains=domains,
        real_documents=stored.real_documents,
    )
    for submission, values in tables.items():
        submission.scores.filter(metric=name).delete()
        draft = Draft(submission, chosen, services.current_inputs(corpus)[name], testset)
        for positions in testset.batches:
            draft.add(Batch(testset, positions, _Scores(values)))
        draft.publish()
    record("Imported scores into", corpus, name)
    return ImportedScores(imported, [str(submission.version) for submission in tables])


def _metric(
    corpus: Corpus, name: str, lower_is_better: bool | None, replaced: list[Submission]
) -> ImportedMetric:
    """It keeps its direction, unless all its scores are replaced and another is asked for."""
    metric, _ = corpus.imported_metrics.get_or_create(
        name=name, defaults={"higher_is_better": not lower_is_better}
    )
    if lower_is_better is None or metric.higher_is_better != lower_is_better:
        return metric
    scored = corpus.submissions.filter(scores__metric=name)
    if other := scored.exclude(pk__in=[one.pk for one in replaced]).first():
        raise InputError(
            f"{other.version} has {name} scores where {_better(metric)} is better. To turn all of "
            f"them round, use the corpus's Metrics page, or evalhub edit metric."
        )
    edit(metric, higher_is_better=not lower_is_better)
    return metric


def _better(metric: ImportedMetric) -> str:
    return "higher" if metric.higher_is_better else "lower"


class _Scores:
    """One version's, as the column of text that `Imported` reads."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def fetch(self, positions: Array) -> list[str]:
        return list(map(repr, np.asarray(self.values)[positions].tolist()))
