"""Scores made elsewhere, such as COMET's. Once stored they are read like any metric's."""

import numpy as np

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.scores.models import Score
from evalhub.scores.statistics import segment_statistics
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.models import Submission
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import exclusion_note
from scoring.stats import units
from scoring.stats.means import Mean


class Imported(Mean, Metric):
    """The mean of the segments' scores, on the scale they came in."""

    description = "Imported for each segment, and averaged."

    def __init__(self, name: str, higher_is_better: bool = True) -> None:
        Metric.__init__(self)
        vars(self).update(name=name, label=name, higher_is_better=higher_is_better)

    def signature(self, nrefs: str) -> str:
        return f"imported:{self.name}|mean:segments"

    def statistics(self, batch: Batch) -> Array:
        raise InputError(f"{self.name} is not computed by EvalHub. Import its scores.")


def inputs_of(name: str, exclusion_digest: str = "") -> str:
    """With no exclusions, those of the scores as they came, from which the others are made."""
    parts = [name, exclusion_digest] if exclusion_digest else [name]
    return fingerprint(fingerprint("imported", *parts), units.RULE)


def replace(submission: Submission, name: str, values: Array, testset: TestSet) -> None:
    """`values` has a score or NaN for each segment. Needs a transaction."""
    submission.scores.filter(metric=name).delete()
    _store(submission, name, inputs_of(name), values, testset, np.zeros(len(values), bool))
    follow_exclusions(submission)


def values_of(submission: Submission, name: str) -> Array | None:
    """As they were imported, with NaN for a gap."""
    score = submission.scores.filter(inputs=inputs_of(name)).first()
    if score is None:
        return None
    rows = segment_statistics(score, submission.corpus)
    return np.where(rows[:, -1] > 0, rows[:, 0], np.nan)


def behind_exclusions(corpus: Corpus) -> set[tuple[int, str]]:
    """The submissions and metrics whose means do not yet leave out what is excluded."""
    if not corpus.exclusion_digest:
        return set()
    names = list(corpus.imported_metrics.values_list("name", flat=True))

    def stored(digest: str) -> set[tuple[int, str]]:
        inputs = [inputs_of(name, digest) for name in names]
        scores = Score.objects.filter(submission__corpus=corpus, inputs__in=inputs)
        return set(scores.values_list("submission", "metric"))

    return stored("") - stored(corpus.exclusion_digest)


def follow_exclusions(submission: Submission) -> None:
    """Needs a transaction."""
    corpus = submission.corpus
    for owner, name in behind_exclusions(corpus):
        if owner == submission.pk and (values := values_of(submission, name)) is not None:
            testset, inputs = as_testset(corpus), inputs_of(name, corpus.exclusion_digest)
            _store(submission, name, inputs, values, testset, testset.excluded)


def _store(
    submission: Submission, name: str, inputs: str, values: Array, stored: TestSet, excluded: Array
) -> None:
    gaps = np.isnan(values) & ~excluded
    scored = ~gaps & ~excluded
    notes = [exclusion_note(int(excluded.sum()), stored.size)] if excluded.any() else []
    if gaps.any():
        notes.append(
            f"Not all segments have a {name} score. Each version's mean is over those that it "
            "has, and ranks and tests use those that the versions share."
        )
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
