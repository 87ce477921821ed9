"""Scores made elsewhere, such as COMET's. Once stored they are read like any metric's."""

import math
from collections.abc import Iterable
from copy import copy

import numpy as np
from django.db import transaction

from evalhub.core.edits import edit, locked
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.metrics.models import FITTED, ProjectMetric
from evalhub.scores.given import GivenMetric, digits_for, store_values
from evalhub.scores.models import ImportedMetric, Score
from evalhub.scores.statistics import segment_statistics
from evalhub.systems.models import Submission
from scoring import TestSet
from scoring.arrays import Array
from scoring.metrics.declarations import Reads
from scoring.stats import units


class Imported(GivenMetric):
    description = "Imported for each segment, and averaged."

    def signature(self, nrefs: str) -> str:
        return f"imported:{self.name}|mean:segments"


def metric_of(row: ImportedMetric) -> Imported:
    metric = Imported(row.name, row.higher_is_better)
    if row.reads_reference:
        metric.reads = (Reads.REFERENCE,)
    if row.lowest is not None and row.highest is not None:
        metric.scale = _scale(row.lowest, row.highest)
        metric.digits = digits_for(max(abs(row.lowest), abs(row.highest)))
    return metric


def _scale(lowest: float, highest: float) -> tuple[float, float]:
    """The whole numbers around them, from 0 unless a score is negative."""
    low = min(math.floor(lowest), 0)
    return low, max(math.ceil(highest), low + 1)


def inputs_by_name(
    corpus: Corpus, rows: Iterable[ImportedMetric], exclusion_digest: str
) -> dict[str, str]:
    """With no exclusions, those of the scores as they came, from which the others are made."""
    rows = list(rows)
    references = []
    if any(row.reads_reference for row in rows):
        references = list(corpus.references.values_list("digest", flat=True))
    inputs = {}
    for row in rows:
        parts = [row.name]
        if exclusion_digest:
            parts.append(exclusion_digest)
        if row.reads_reference:
            parts += ["references", *references]
        inputs[row.name] = fingerprint(fingerprint("imported", *parts), units.RULE)
    return inputs


def replace(submission: Submission, row: ImportedMetric, values: Array, testset: TestSet) -> None:
    """`values` has a score or NaN for each segment. Needs a transaction."""
    # An import leaves its `inputs` as they were, so what was made from it would not go stale.
    made_from_it = fitted_from(submission.corpus.project_id, row.name)
    submission.scores.filter(metric__in=[row.name, *made_from_it]).delete()
    inputs = inputs_by_name(submission.corpus, [row], "")[row.name]
    store_values(
        submission, Imported(row.name), inputs, values, testset, np.zeros(len(values), bool)
    )
    follow_exclusions(submission)


def fitted_from(project: int, name: str) -> list[str]:
    fitted = ProjectMetric.objects.filter(project=project, kind=FITTED)
    return [one.name for one in fitted if name in one.fit["model"]["metrics"]]


def values_of(submission: Submission, name: str) -> Array | None:
    """As they were imported, stale or not, with NaN for a gap."""
    scores = submission.scores.filter(metric=name, signature=Imported(name).signature(""))
    score = scores.order_by("pk").first()  # later ones leave out what is excluded
    if score is None:
        return None
    rows = segment_statistics(score, submission.corpus)
    return np.where(rows[:, -1] > 0, rows[:, 0], np.nan)


@transaction.atomic
def set_reads_reference(row: ImportedMetric, reads_reference: bool) -> None:
    """A change counts all its scores as current, for the references as they are now."""
    corpus = locked(copy(row.corpus))
    if not edit(row, reads_reference=reads_reference):
        return
    testset = as_testset(corpus)
    for submission in corpus.submissions.all():
        if (values := values_of(submission, row.name)) is not None:
            replace(submission, row, values, testset)


def behind_exclusions(corpus: Corpus) -> set[tuple[int, str]]:
    """The submissions and metrics whose means do not yet leave out what is excluded."""
    if not corpus.exclusion_digest:
        return set()
    rows = list(corpus.imported_metrics.all())

    def stored(digest: str) -> set[tuple[int, str]]:
        inputs = inputs_by_name(corpus, rows, digest).values()
        scores = Score.objects.filter(submission__corpus=corpus, inputs__in=inputs)
        return set(scores.values_list("submission", "metric"))

    return stored("") - stored(corpus.exclusion_digest)


def follow_exclusions(submission: Submission) -> None:
    """Needs a transaction."""
    corpus = submission.corpus
    for owner, name in behind_exclusions(corpus):
        if owner == submission.pk and (values := values_of(submission, name)) is not None:
            testset = as_testset(corpus)
            rows = corpus.imported_metrics.filter(name=name)
            inputs = inputs_by_name(corpus, rows, corpus.exclusion_digest)[name]
            store_values(submission, Imported(name), inputs, values, testset, testset.excluded)
