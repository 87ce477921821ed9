"""The learners, and `auto`'s choice among them. Higher labels are better here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, offsets_of, ratio, sum_by
from scoring.errors import InputError
from scoring.ranking import m5p
from scoring.ranking.models import LEAF, Kernel, Linear, Model, Part, Trees, reined

METHODS = ("auto", "m5p")
SINGLE = "best single feature"
_PENALTIES = {"light": 0.01, "medium": 0.1, "firm": 0.3, "strong": 1.0}
_KERNEL_ROWS = 3000


@dataclass(frozen=True)
class Sample:
    rows: Array
    labels: Array
    groups: Array
    """The corpus of each row. Corpora differ in level for reasons that no feature should learn."""
    folds: Array

    def at(self, chosen: Array) -> "Sample":
        return Sample(*(x[chosen] for x in (self.rows, self.labels, self.groups, self.folds)))

    def with_features(self, kept: Array) -> "Sample":
        return replace(self, rows=self.rows[:, kept])

    def centre(self, values: Array) -> Array:
        """Less the mean of each row's corpus."""
        table = values.reshape(len(values), -1)
        sizes = np.bincount(self.groups)
        means = ratio(sum_by(self.groups, table, len(sizes)), sizes[:, None])
        return np.asarray((table - means[self.groups]).reshape(values.shape))

    def bounded(self, predictions: Array) -> Array:
        return reined(predictions, self.labels.min(), self.labels.max(), 0.02)

    def squared_errors(self, predictions: Array) -> Array:
        return self.centre(predictions - self.labels) ** 2

    def prefers(self, new: Array, old: Array) -> bool:
        """Predictions can win a little by luck, so new ones must win by a standard error."""
        gains = self.squared_errors(old) - self.squared_errors(new)
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))

    def correlation(self, predictions: Array) -> float:
        guessed = self.centre(predictions)
        true = self.centre(self.labels)
        return float(ratio(guessed @ true, np.linalg.norm(guessed) * np.linalg.norm(true)))

    @cached_property
    def standardised(self) -> tuple[Array, Array]:
        """The centred rows in units of their spread, and the factors that made them so."""
        centred = self.centre(self.rows)
        scales = ratio(1, centred.std(axis=0).round(12))
        return centred * scales, scales


Learner = Callable[[Sample], list[Part]]


def _line(sample: Sample, slopes: Array) -> Linear:
    weights = slopes * sample.standardised[1]
    return Linear(np.r_[weights, (sample.labels - sample.rows @ weights).mean()])


def _single(sample: Sample) -> list[Part]:
    slopes = sample.standardised[0].T @ sample.labels / len(sample.labels)
    is_steepest = np.arange(len(slopes)) == np.abs(slopes).argmax()
    return [_line(sample, np.where(is_steepest, slopes, 0))]


def _ridge(sample: Sample, penalty: float, curve: Learner | None = None) -> list[Part]:
    """A line, and then perhaps a `curve` through what it leaves unexplained."""
    from sklearn.linear_model import ridge_regression

    terms = sample.standardised[0]
    alpha = penalty * len(sample.labels)
    line = _line(sample, ridge_regression(terms, sample.centre(sample.labels), alpha))
    left_over = sample.centre(sample.labels - line.predict(sample.rows))
    return [line, *(curve(replace(sample, labels=left_over)) if curve else [])]


def _extra_trees(sample: Sample) -> list[Part]:
    from sklearn.ensemble import ExtraTreesRegressor

    leaf = max(10, len(sample.labels) // 300)
    forest = ExtraTreesRegressor(60, min_samples_leaf=leaf, max_features=0.33, random_state=0)
    trees = [one.tree_ for one in forest.fit(sample.rows, sample.labels).estimators_]
    roots = offsets_of([tree.node_count for tree in trees])[:-1]
    children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
    columns = (
        [tree.feature for tree in trees],
        [tree.threshold for tree in trees],
        [np.where(c == LEAF, LEAF, c + root) for c, root in zip(children, roots, strict=True)],
        [tree.value[:, 0] for tree in trees],
    )
    return [Trees(roots, *map(np.concatenate, columns))]


def _support_vectors(sample: Sample) -> list[Part]:
    from sklearn.svm import SVR

    some = sample.at(np.random.RandomState(0).permutation(len(sample.labels))[:_KERNEL_ROWS])
    scales = ratio(np.sqrt(0.3 / some.rows.shape[1]), some.rows.std(axis=0).round(12))
    spread = some.labels.std() or 1
    machine = SVR(gamma=1, C=0.3 * spread, epsilon=0.2 * spread).fit(
        some.rows * scales, some.labels
    )
    offset = Linear(np.r_[np.zeros(len(scales)), machine.intercept_])
    return [Kernel(scales, machine.support_vectors_, machine.dual_coef_[0]), offset]


_CURVES = {"": None, ", then extra trees": _extra_trees, ", then an SVM": _support_vectors}
LEARNERS: dict[str, Learner] = {
    SINGLE: _single,
    "M5P": lambda sample: [m5p.fit(sample.rows, sample.labels)],
    **{
        f"{strength} ridge{then}": partial(_ridge, penalty=penalty, curve=curve)
        for strength, penalty in _PENALTIES.items()
        for then, curve in _CURVES.items()
    },
}


def fit(learner: str, sample: Sample) -> Model:
    return Model(LEARNERS[learner](sample), sample.rows.min(axis=0), sample.rows.max(axis=0))


class Trial(NamedTuple):
    learner: str
    predictions: Array
    """Each by a model that was fitted without that row's fold."""
    error: float
    correlation: float


def cross_validate(learner: str, sample: Sample) -> Trial:
    predictions = np.empty(len(sample.labels))
    for fold in np.unique(sample.folds):
        held_out = sample.folds == fold
        predictions[held_out] = fit(learner, sample.at(~held_out)).predict(sample.rows[held_out])
    return Trial(
        learner,
        predictions,
        float(sample.squared_errors(predictions).mean()),
        sample.correlation(predictions),
    )


def choose(method: str, sample: Sample) -> tuple[Trial, list[Trial]]:
    """The chosen learner's trial, and all that were made."""
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
    single = cross_validate(SINGLE, sample)
    if method == "m5p":
        return (tree := cross_validate("M5P", sample)), [single, tree]
    trials = [cross_validate(f"{strength} ridge", sample) for strength in _PENALTIES]
    line = min(trials, key=attrgetter("error")).learner
    trials += [cross_validate(line + then, sample) for then in _CURVES if then]
    best = min(trials, key=attrgetter("error"))
    return best if sample.prefers(best.predictions, single.predictions) else single, [
        single,
        *trials,
    ]
