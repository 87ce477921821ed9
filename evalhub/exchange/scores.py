"""Imports a metric's scores for each segment."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction

from evalhub.core.changes import record
from evalhub.core.edits import locked
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.exchange.naming import Versions
from evalhub.exchange.score_files import scores_by_version
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import is_metricx_output
from evalhub.formats.records import Reading
from evalhub.metrics import services as metrics
from evalhub.scores import imported
from evalhub.scores.models import ImportedMetric
from evalhub.scores.services import queue_metric
from evalhub.systems.models import Submission, System
from scoring import InputError
from scoring.arrays import Array


class ImportedScores(NamedTuple):
    metric: ImportedMetric
    versions: list[str]
    notices: list[str]

    def __str__(self) -> str:
        versions = ", ".join(self.versions)
        done = f"Imported {self.metric} for {versions}, where {_better(self.metric)} is better."
        if self.metric.reads_reference:
            return f"{done} These scores go stale if a reference changes."
        return done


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
    reads_reference: bool | None = None,
) -> ImportedScores:
    """It replaces the earlier scores of the versions that the file names.

    Unless `reads_reference` says otherwise, a new metric is taken to have read the references that
    the corpus has, and its scores go stale with them.
    """
    name = metrics.add_imported(corpus, metric).name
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
    is_source_only = file.name.lower().endswith("-src.seg.score")  # as mt-metrics-eval names it
    testset = as_testset(locked(corpus))
    metric_row, _ = corpus.imported_metrics.select_for_update().get_or_create(
        corpus=corpus,
        name=name,
        defaults={"reads_reference": corpus.has_references and not is_source_only},
    )
    staying = corpus.submissions.filter(scores__metric=name).exclude(pk__in=[x.pk for x in tables])
    other = staying.first()
    _set_direction(metric_row, lower_is_better, other)
    _set_reading(metric_row, reads_reference, other)
    _set_range(metric_row, tables.values(), other)
    metric_row.save()
    for submission, values in tables.items():
        submission.corpus = corpus
        imported.replace(submission, metric_row, values, testset)
    record("Imported scores into", corpus, name)
    queue_metric(corpus, name)  # for the fitted metrics that read it
    System.objects.filter(versions__submissions__in=tables).update(reordered=True)  # for alerts
    return ImportedScores(metric_row, [str(one.version) for one in tables], list(reading.notices))


def _set_direction(
    metric: ImportedMetric, lower_is_better: bool | None, other: Submission | None
) -> None:
    """`other` is a version whose scores stay, and which the change must not turn round."""
    if lower_is_better is None or metric.higher_is_better != lower_is_better:
        return
    if other:
        raise InputError(
            f"{other.version} has {metric} scores where {_better(metric)} is better. To turn all "
            "of them round, use the corpus's Metrics page, or evalhub edit metric."
        )
    metric.higher_is_better = not lower_is_better


def _set_reading(
    metric: ImportedMetric, reads_reference: bool | None, other: Submission | None
) -> None:
    if reads_reference is None or reads_reference == metric.reads_reference:
        return
    if other:
        reading = "a reference" if metric.reads_reference else "no reference"
        raise InputError(
            f"{other.version} has {metric} scores that read {reading}. To change that for all of "
            "them, use the corpus's Metrics page or evalhub edit metric."
        )
    metric.reads_reference = reads_reference


def _set_range(metric: ImportedMetric, tables: Collection[Array], other: Submission | None) -> None:
    ends = [float(end(values)) for values in tables for end in (np.nanmin, np.nanmax)]
    if other:
        ends += [end for end in (metric.lowest, metric.highest) if end is not None]
    metric.lowest = min(ends, default=None)
    metric.highest = max(ends, default=None)


def _better(metric: ImportedMetric) -> str:
    return "higher" if metric.higher_is_better else "lower"
