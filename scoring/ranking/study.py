"""A ranker on held-out documents: beside its bounds, by family, and by training size."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.ranking import learners
from scoring.ranking.features import FeatureTable
from scoring.ranking.measures import Measures, measure, of_constant
from scoring.ranking.ranker import Ranker
from scoring.ranking.training_set import Quality

MIN_DOCUMENTS = 8
_CURVE_SHARES = (0.1, 0.25, 0.5, 0.75, 1)


class Variant(TypedDict):
    vbleu_delta: float
    racc: float
    p_value: float
    """Wilcoxon's signed-rank test of each document's error in rank, against the whole ranker's."""


class Family(TypedDict):
    family: str
    alone: Variant
    without: Variant | None


class CurvePoint(Variant):
    documents: int


class HeldOut:
    """The documents that have a label and that the ranker has not seen."""

    def __init__(self, ranker: Ranker, table: FeatureTable, quality: Quality) -> None:
        self.rows = np.flatnonzero(~table.seen & ~np.isnan(quality.values))
        if len(self.rows) < MIN_DOCUMENTS:
            raise InputError(
                f"An evaluation needs {MIN_DOCUMENTS} labelled documents that the ranker was not "
                f"trained on, and there are {len(self.rows)}."
            )
        self.ranker = ranker
        self.table = table.at(self.rows)
        self.quality = quality.at(self.rows)
        self.predicted = ranker.predict(self.table)

    def measures(self, predicted: Array | None = None) -> Measures:
        chosen = self.predicted if predicted is None else predicted
        return measure(chosen, self.quality, self.table.words)

    def oracle(self) -> Measures:
        return self.measures(self.quality.values) | {"te": 0.0}

    def baseline(self) -> Measures:
        constant = self.ranker.sign * float(self.ranker.sample.labels.mean())
        return of_constant(constant, self.quality, self.table.words)

    def families(self) -> list[Family]:
        found: list[Family] = []
        for family in dict.fromkeys(self.ranker.families):
            mine = np.array(self.ranker.families) == family
            alone = self._refit(mine)
            without = None if mine.all() else self._refit(~mine)
            found.append({"family": family, "alone": alone, "without": without})
        return found

    def learning_curve(self) -> list[CurvePoint]:
        """The learner on part of the training documents. Their features stay as they are."""
        size, features = self.ranker.sample.rows.shape
        shuffled = np.random.RandomState(0).permutation(size)
        counts = sorted({max(round(share * size), min(size, 5)) for share in _CURVE_SHARES})
        return [
            {"documents": n, **self._refit(np.ones(features, bool), np.sort(shuffled[:n]))}
            for n in counts
        ]

    def _refit(self, features: Array, rows: Array | None = None) -> Variant:
        sample = self.ranker.sample.with_features(features)
        model = learners.fit(self.ranker.learner, sample if rows is None else sample.at(rows))
        narrowed = replace(self.table, values=self.table.values[:, features])
        predicted = self.ranker.predict(narrowed, model)
        found = self.measures(predicted)
        p_value = self.p_value_against(predicted)
        return {"vbleu_delta": found["vbleu_delta"], "racc": found["racc"], "p_value": p_value}

    def p_value_against(self, other: Array) -> float:
        from scipy.stats import rankdata, wilcoxon

        true = rankdata(self.quality.values)
        ours, theirs = (np.abs(rankdata(guess) - true) for guess in (self.predicted, other))
        if (ours == theirs).all():
            return 1.0
        return float(wilcoxon(ours, theirs, method="approx").pvalue)
