"""Training a ranker, and ranking with it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError
from scoring.ranking import features, learners, m5p, memory
from scoring.ranking.documents import Chunk, Documents
from scoring.ranking.features import FeatureTable
from scoring.ranking.language_model import LanguageModel
from scoring.ranking.models import Linear, Model, Trees
from scoring.ranking.training_set import Labelled, TrainingSet

Progress = Callable[[float], None]
REASONS = 3
_UNUSUAL_SHIFT = 1.5


class Reason(TypedDict):
    feature: str
    value: float
    typical: float
    effect: float
    """On the prediction, against a document with the typical value."""


class Shift(TypedDict):
    feature: str
    batch: float
    training: float


@dataclass
class Ranker:
    names: list[str]
    families: list[str]
    sign: int
    """-1 where lower labels are better. The model and the sample are turned round by it."""
    learner: str
    trials: dict[str, float]
    """Each learner's cross-validated correlation with the label."""
    model: Model
    memory: memory.Memory
    sample: learners.Sample
    held_out: Array
    """A prediction for each of the sample's rows, by a model fitted without it."""
    units: Array
    """Which of the training documents each of those rows is."""

    def measure(self, documents: Documents, report: Progress = lambda _: None) -> FeatureTable:
        parts = []
        batches = documents.layout.batches
        for positions in batches:
            units = np.unique(documents.units[positions])
            parts.append((units, self.measure_batch(documents, positions)))
            report(len(parts) / len(batches))
        return FeatureTable.joined(parts)

    def measure_batch(self, documents: Documents, positions: Array) -> FeatureTable:
        return features.measure(Chunk(documents, positions), self.memory).only(self.names)

    def predict_held_out(self, documents: Documents) -> Array:
        """Higher is better. A training document is predicted by a model fitted without its fold."""
        table = self.measure(documents)
        merits = self.model.predict(table.values)
        folds = np.full(len(merits), -1)
        for chunk in documents.chunks():
            folds[chunk.units] = self.memory.folds_of(chunk)
        for fold in np.intersect1d(folds // 2, self.sample.folds):
            model = learners.fit(self.learner, self.sample.at(self.sample.folds != fold))
            merits[folds // 2 == fold] = model.predict(table.values[folds // 2 == fold])
        return self.sample.bounded(merits)

    def predict(self, table: FeatureTable, model: Model | None = None) -> Array:
        """In the label's points. A document with a fault gets the worst label ever seen."""
        merits = self.sample.bounded((model or self.model).predict(table.values))
        return self.sign * np.where(table.faults > 0, self.sample.labels.min(), merits)

    def explain(self, rows: Array) -> list[list[Reason]]:
        """The features that move each prediction most."""
        typical = np.median(self.sample.rows, axis=0)
        count = len(self.names)
        varied = np.where(np.eye(count, dtype=bool), typical, rows[:, None, :])
        without = self.model.predict(varied.reshape(-1, count)).reshape(len(rows), count)
        effects = self.sign * (self.model.predict(rows)[:, None] - without)
        return [
            [
                {
                    "feature": self.names[at],
                    "value": float(row[at]),
                    "typical": float(typical[at]),
                    "effect": float(effect[at]),
                }
                for at in np.argsort(-np.abs(effect), kind="stable")[:REASONS]
                if abs(effect[at]) > 1e-9
            ]
            for row, effect in zip(rows, effects, strict=True)
        ]

    def shifts(self, rows: Array) -> list[Shift]:
        """Features whose mean in this batch is far from training's, beyond what chance allows."""
        batch = rows.mean(axis=0)
        training = self.sample.rows.mean(axis=0)
        distance = ratio(np.abs(batch - training), self.sample.rows.std(axis=0).round(12))
        return [
            {"feature": self.names[at], "batch": float(batch[at]), "training": float(training[at])}
            for at in np.argsort(-distance, kind="stable")
            if distance[at] > _UNUSUAL_SHIFT + 4 / np.sqrt(len(rows))
        ]

    def tree(self) -> list[str]:
        """M5P's tree, or a single feature's line, as text. Other models are too large to read."""
        [first, *_] = self.model.parts
        if isinstance(first, Linear) and self.learner == learners.SINGLE:
            return Linear(self.sign * first.weights).describe(self.names)
        return m5p.describe(first, self.names, self.sign) if isinstance(first, Trees) else []


def train(
    corpora: Sequence[Labelled],
    folder: Path,
    *,
    method: str = "auto",
    training_data: memory.TrainingData = (),
    language_models: Mapping[str, LanguageModel] | None = None,
    only: Callable[[str, str], bool] = lambda family, name: True,
    report: Progress = lambda _: None,
) -> Ranker:
    """Language models are written into `folder`.

    `language_models` are by side, `source` or `output`. `only` picks features.
    """
    training = TrainingSet(corpora)
    if np.ptp(training.labels[training.known]) == 0:
        raise InputError("Every document has the same label, so there is nothing to learn.")
    remembered = memory.build(training, training_data, language_models or {}, folder)
    report(0.5)
    table = _training_table(training, remembered, only)
    report(0.7)
    sample = learners.Sample(table.values, training.labels, training.groups, training.folds // 2)
    sample = sample.at(units := np.flatnonzero(training.known & (table.faults == 0)))
    if len(np.unique(sample.folds)) < 3:
        raise InputError("Nearly all of the training output is empty or copies its source.")
    chosen, trials = learners.choose(method, sample)
    return Ranker(
        table.names,
        table.families,
        corpora[0].quality.sign,
        chosen.learner,
        {trial.learner: trial.correlation for trial in trials},
        learners.fit(chosen.learner, sample),
        remembered,
        sample,
        sample.bounded(chosen.predictions),
        units,
    )


def _training_table(
    training: TrainingSet, remembered: memory.Memory, only: Callable[[str, str], bool]
) -> FeatureTable:
    """Of the features that every corpus has the inputs for."""
    tables = [
        (training.starts[index] + chunk.units, features.measure(chunk, remembered))
        for index, chunk in training.chunks
    ]
    shared: Collection[str] = set.intersection(*(set(table.names) for _, table in tables))
    first = tables[0][1]
    names = [
        n for f, n in zip(first.families, first.names, strict=True) if n in shared and only(f, n)
    ]
    return FeatureTable.joined((rows, table.only(names)) for rows, table in tables)
