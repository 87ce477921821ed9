"""Scores made elsewhere, such as COMET's. Once stored they are read like any metric's."""

import numpy as np

from scoring import Batch, Metric
from scoring.arrays import Array
from scoring.stats.means import Mean


class Imported(Mean, Metric):
    """The mean of the segments' scores, on the scale they came in."""

    description = "Imported for each segment, and averaged."

    def __init__(self, name: str, higher_is_better: bool) -> None:
        Metric.__init__(self)
        vars(self).update(name=name, label=name, higher_is_better=higher_is_better)

    def signature(self, nrefs: str) -> str:
        return f"imported:{self.name}|mean:segments"

    def statistics(self, batch: Batch) -> Array:
        """Its "translations" are the scores."""
        values = np.array(batch.hypotheses.lines, float)
        return np.column_stack([values, np.ones(len(values))])
