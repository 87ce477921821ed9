"""Costly metrics as another package would add them. They note each call, and can be held up."""

import os
import time
from pathlib import Path

import numpy as np

from scoring import Metric


class Judge(Metric):
    name = label = "judge"
    reads = ("source",)
    cost = "paid"

    def statistics(self, batch):
        folder = Path(os.environ["CALLS"])
        if "hold" in batch.hypotheses.lines:
            (folder / "gate.pid").write_text(str(os.getpid()))
            while not (folder / "gate").exists():
                time.sleep(0.02)
        with (folder / "calls").open("a") as calls:
            calls.writelines(f"{line}\n" for line in batch.hypotheses.lines)
        return np.array([[len(line), 1] for line in batch.hypotheses.lines])

    def score(self, totals):
        return totals[..., 0] / np.maximum(totals[..., 1], 1)


class Encoder(Judge):
    name = label = "encoder"
    cost = "model"
