"""Imports a metric's scores for each segment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction

from evalhub.core.changes import record
from evalhub.core.edits import edit, locked
from evalhub.core.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.exchange.naming import Versions
from evalhub.exchange.score_files import scores_by_version
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import is_metricx_output
from evalhub.formats.records import Reading
from evalhub.scores import imported
from evalhub.scores.models import ImportedMetric
from evalhub.systems.models import Submission
from scoring import InputError, metric_classes


class ImportedScores(NamedTuple):
    metric: ImportedMetric
    versions: list[str]
    notices: list[str]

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
    """It replaces the earlier scores of the versions that the file names."""
    name = metric.strip().lower()
    check_fields(ImportedMetric, name=name)
    if name in (*metric_classes(), "ltv", "terms"):
        raise InputError(f"{name} is computed by EvalHub. Import these scores under another name.")
    named = Versions(corpus, file, versions)
    reading = Reading()
    tables = scores_by_version(corpus, file, reading, named, numbering, first_segment)
    for submission, values in tables.items():
        if np.isnan(values).all():
            raise file.error(f"{submission.version} has no score for any segment.")
        if gaps := np.count_nonzero(np.isnan(values)):
            share = f"{gaps:,} of {len(values):,} segments"
            reading.notice(file, f"{submission.version} has no score for {share}.")
    if lower_is_better is None and is_metricx_output(file):
        lower_is_better = True
    metric_row = _metric(corpus, name, lower_is_better, list(tables))
    testset = as_testset(locked(corpus))
    for submission, values in tables.items():
        submission.corpus = corpus
        imported.replace(submission, name, values, testset)
    record("Imported scores into", corpus, name)
    return ImportedScores(metric_row, [str(one.version) for one in tables], list(reading.notices))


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
