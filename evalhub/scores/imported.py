"""Scores made elsewhere, such as COMET's. Once stored they are read like any metric's."""

import math
from collections.abc import Collection, Iterable
from copy import copy

import numpy as np
from django.db import transaction

from evalhub.core.edits import edit, locked
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.scores.models import ImportedMetric, Score
from evalhub.scores.statistics import segment_statistics
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.models import Submission
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import exclusion_note, gaps_note
from scoring.metrics.declarations import Reads
from scoring.stats import units
from scoring.stats.means import Mean


class Imported(Mean, Metric):
    """The mean of the segments' scores, on the scale they came in."""

    description = "Imported for each segment, and averaged."
    reads: Collection[str] = ()
    scale: tuple[float, float] | None = None

    def __init__(self, name: str, higher_is_better: bool = True) -> None:
        Metric.__init__(self)
        self.name = self.label = name
        self.higher_is_better = higher_is_better

    def signature(self, nrefs: str) -> str:
        return f"imported:{self.name}|mean:segments"

    def statistics(self, batch: Batch) -> Array:
        raise InputError(f"{self.name} is not computed by EvalHub. Import its scores.")


def metric_of(row: ImportedMetric) -> Imported:
    metric = Imported(row.name, row.higher_is_better)
    if row.reads_reference:
        metric.reads = (Reads.REFERENCE,)
    if row.lowest is not None and row.highest is not None:
        metric.scale = _scale(row.lowest, row.highest)
        metric.digits = _digits(max(abs(row.lowest), abs(row.highest)))
    return metric


def _scale(lowest: float, highest: float) -> tuple[float, float]:
    """The whole numbers around them, from 0 unless a score is negative."""
    low = min(math.floor(lowest), 0)
    return low, max(math.ceil(highest), low + 1)


def _digits(largest: float) -> int:
    """As fine as two decimals are out of 100, so four for a scale of 0 to 1."""
    if not largest:
        return Metric.digits
    return int(np.clip(4 - math.ceil(math.log10(largest)), 0, 8))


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
    submission.scores.filter(metric=row.name).delete()
    inputs = inputs_by_name(submission.corpus, [row], "")[row.name]
    _store(submission, row.name, inputs, values, testset, np.zeros(len(values), bool))
    follow_exclusions(submission)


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
            _store(submission, name, inputs, values, testset, testset.excluded)


def _store(
    submission: Submission, name: str, inputs: str, values: Array, stored: TestSet, excluded: Array
) -> None:
    gaps = np.isnan(values) & ~excluded
    scored = ~gaps & ~excluded
    notes = [exclusion_note(int(excluded.sum()), stored.size)] if excluded.any() else []
    if gaps.any():
        notes.append(gaps_note(name))
    score = Score.objects.create(
        submission=submission,
        metric=name,
        inputs=inputs,
        signature=Imported(name).signature(""),
        notes=notes,
        coverage=fingerprint(*np.flatnonzero(gaps)) if gaps.any() else "",
    )
    # Every segment with a score counts, with a reference or without.
    draft = ScoreWriter(score, Imported(name), stored, units.scopes_of(stored, scored))
    for positions in stored.batches:
        statistics = np.column_stack(
            [np.where(scored[positions], values[positions], 0), scored[positions]]
        )
        draft.add(positions, statistics, scored[positions])
    draft.publish()
