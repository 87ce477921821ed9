"""A metric as another package would add it. It can be broken, or held up in mid-job."""

import os
import time
from pathlib import Path

import numpy as np

from scoring import Metric


class ExactMatch(Metric):
    name = "exact"
    label = "Exact"

    def statistics(self, batch):
        if os.environ.get("BROKEN"):
            raise ZeroDivisionError
        if gate := os.environ.get("GATE"):
            Path(f"{gate}.pid").write_text(str(os.getpid()))
            while not Path(gate).exists():
                time.sleep(0.02)
        rows = zip(batch.hypotheses.lines, *(r.lines for r in batch.references), strict=True)
        return np.array([[line in references, 1] for line, *references in rows])

    def score(self, totals):
        return 100 * totals[..., 0] / np.maximum(totals[..., 1], 1)
