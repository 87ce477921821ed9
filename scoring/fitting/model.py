"""Ridge regression on metrics' scores, the segment's length, and each score times that length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array

_PENALTIES = np.logspace(-1, 4, 16)


class JudgedScores(NamedTuple):
    """A row for each judged translation. `documents`, `segments` and `versions` are integers."""

    metrics: Sequence[str]
    scores: Array
    """A column for each metric."""
    lengths: Array
    """Of the source, since a version could change its own length."""
    labels: Array
    documents: Array
    segments: Array
    versions: Array

    def only(self, rows: Array) -> "JudgedScores":
        _, *columns = self
        return JudgedScores(self.metrics, *(np.asarray(column)[rows] for column in columns))


@dataclass
class FittedModel:
    """Plain numbers, to be stored as JSON. Its inputs are the `metrics`, and then the length."""

    metrics: list[str]
    lowest: list[float]
    highest: list[float]
    means: list[float]
    spreads: list[float]
    weights: list[float]
    intercept: float
    label_range: list[float]

    def predict(self, scores: Array, lengths: Array) -> Array:
        """NaN where a score is. Nothing is extrapolated beyond what it was fitted on."""
        inputs = np.clip(np.column_stack([scores, lengths]), self.lowest, self.highest)
        features = _features((inputs - self.means) / self.spreads)
        low, high = self.label_range
        return np.asarray(np.clip(features @ self.weights + self.intercept, low, high))


def fit(judged: JudgedScores) -> FittedModel:
    from sklearn.linear_model import RidgeCV  # slow to load, and predicting does without

    inputs = np.column_stack([judged.scores, judged.lengths])
    means = inputs.mean(axis=0)
    spreads = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1)
    ridge = RidgeCV(alphas=_PENALTIES).fit(_features((inputs - means) / spreads), judged.labels)
    return FittedModel(
        metrics=list(judged.metrics),
        lowest=inputs.min(axis=0).tolist(),
        highest=inputs.max(axis=0).tolist(),
        means=means.tolist(),
        spreads=spreads.tolist(),
        weights=ridge.coef_.tolist(),
        intercept=float(ridge.intercept_),
        label_range=[float(judged.labels.min()), float(judged.labels.max())],
    )


def _features(standardised: Array) -> Array:
    """The products let a poor score cost more in a long segment, as it does in MQM."""
    scores = standardised[:, :-1]
    length = standardised[:, -1:]
    return np.column_stack([scores, length, scores * length])
