"""How well a fitted metric follows the judges on documents that it has not seen."""

from itertools import combinations
from typing import TypedDict

import numpy as np

from scoring.arrays import Array, ratio, sum_by
from scoring.errors import InputError
from scoring.fitting.model import JudgedScores, fit
from scoring.stats.resampling import LEVEL, RESAMPLES, SEED

FOLDS = 5
FEWEST_TRANSLATIONS = 50
FEWEST_DOCUMENTS = 10
_FEWEST_SHARED = 10
"""Segments that two versions need in common, for their differences to be correlated."""
_MOST_VERSIONS = 40
"""Only those that were judged most are paired, since pairs grow with the square."""


class Agreement(TypedDict):
    """With the judges. A figure is None if too few versions were judged on the same segments."""

    segment: float | None
    """Pearson's r over all translations. For a sum of penalties, length alone lifts it."""
    within: float | None
    """The same with each segment's mean taken out, so only differences of versions count."""
    difference: float | None
    """Pearson's r of two versions' differences by segment: the median over pairs."""
    order: float | None
    """The share of pairs of versions that are in the judges' order."""


class Assessment(TypedDict):
    translations: int
    documents: int
    fitted: Agreement
    single: dict[str, Agreement]
    best_single: str
    is_better: bool | None
    """Whether it clearly beats `best_single` within segments. None if that cannot be tested."""


def assess(judged: JudgedScores) -> Assessment:
    """For single metrics, higher must be better exactly if it is for the labels."""
    documents = len(np.unique(judged.documents))
    if len(judged.labels) < FEWEST_TRANSLATIONS or documents < FEWEST_DOCUMENTS:
        raise InputError(
            f"Fitting takes {FEWEST_TRANSLATIONS} judged and scored translations, from "
            f"{FEWEST_DOCUMENTS} documents. There are {len(judged.labels):,}, from {documents:,}."
        )
    if not np.ptp(judged.labels):
        raise InputError("All the judgments are the same, so there is nothing to fit.")
    predicted = held_out(judged)
    columns = dict(zip(judged.metrics, judged.scores.T, strict=True))
    single = {name: agreement(values, judged) for name, values in columns.items()}
    best = max(single, key=lambda name: (single[name]["within"] or 0, single[name]["segment"] or 0))
    return {
        "translations": len(judged.labels),
        "documents": documents,
        "fitted": agreement(predicted, judged),
        "single": single,
        "best_single": best,
        "is_better": _beats(predicted, columns[best], judged),
    }


def held_out(judged: JudgedScores) -> Array:
    """Each translation's prediction, by a model that saw nothing of its document."""
    known, documents = np.unique(judged.documents, return_inverse=True)
    folds = np.random.RandomState(SEED).permutation(len(known))[documents] % FOLDS
    predicted = np.empty(len(folds))
    for fold in range(FOLDS):
        unseen = folds == fold
        model = fit(judged.only(~unseen))
        predicted[unseen] = model.predict(judged.scores[unseen], judged.lengths[unseen])
    return predicted


def agreement(values: Array, judged: JudgedScores) -> Agreement:
    correlations = []
    in_order = []
    for old, new in _paired_rows(judged):
        found = values[new] - values[old]
        wanted = judged.labels[new] - judged.labels[old]
        if (correlation := _pearson(found, wanted)) is not None:
            correlations.append(correlation)
        in_order.append(np.sign(found.sum()) == np.sign(wanted.sum()))
    return {
        "segment": _pearson(values, judged.labels),
        "within": _pearson(_within(values, judged), _within(judged.labels, judged)),
        "difference": float(np.median(correlations)) if correlations else None,
        "order": float(np.mean(in_order)) if in_order else None,
    }


def _paired_rows(judged: JudgedScores) -> list[tuple[Array, Array]]:
    """For each pair of versions, their rows of the segments that they share."""
    versions, counts = np.unique(judged.versions, return_counts=True)
    most_judged = versions[np.argsort(-counts, kind="stable")[:_MOST_VERSIONS]]
    rows = [np.flatnonzero(judged.versions == version) for version in most_judged]
    pairs = []
    for old, new in combinations(rows, 2):
        shared, in_old, in_new = np.intersect1d(
            judged.segments[old], judged.segments[new], assume_unique=True, return_indices=True
        )
        if len(shared) >= _FEWEST_SHARED:
            pairs.append((old[in_old], new[in_new]))
    return pairs


def _pearson(first: Array, second: Array) -> float | None:
    if np.isclose(np.ptp(first), 0) or np.isclose(np.ptp(second), 0):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def _within(values: Array, judged: JudgedScores) -> Array:
    segments = np.unique(judged.segments, return_inverse=True)[1]
    means = np.bincount(segments, values) / np.bincount(segments)
    return np.asarray(values - means[segments])


def _beats(fitted: Array, single: Array, judged: JudgedScores) -> bool | None:
    """By a bootstrap of the documents in which the judges told versions apart."""
    first, second, labels = (_within(one, judged) for one in (fitted, single, judged.labels))
    products = np.column_stack([first * labels, first**2, second * labels, second**2, labels**2])
    known, documents = np.unique(judged.documents, return_inverse=True)
    sums = sum_by(documents, products, len(known))
    sums = sums[~np.isclose(sums[:, -1], 0)]
    if len(sums) < FEWEST_DOCUMENTS:
        return None
    random = np.random.RandomState(SEED)
    draws = (random.randint(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    totals = np.array([sums[drawn].sum(axis=0) for drawn in draws])
    first_labels, first_squares, second_labels, second_squares, label_squares = totals.T
    gains = ratio(first_labels, np.sqrt(first_squares * label_squares))
    gains -= ratio(second_labels, np.sqrt(second_squares * label_squares))
    return bool(np.quantile(gains, LEVEL / 2) > 0)
