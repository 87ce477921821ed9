"""Where to draw the line between publishing and reading. Higher is better throughout."""

import math
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array

_STARTS = (1, 4, 16)


class Promise(NamedTuple):
    """At most `risk` of accepted documents fall below `quality`, with this `confidence`."""

    quality: float
    risk: float = 0.1
    confidence: float = 0.9

    @property
    def fewest(self) -> int:
        """The held-out documents that it takes to show it, if none of them falls below."""
        return math.ceil(math.log((1 - self.confidence) / len(_STARTS)) / math.log(1 - self.risk))


def for_share(predicted: Array, share: float) -> float:
    """The lowest prediction among the top share, rounded up to a whole document."""
    return float(np.sort(predicted)[-max(1, math.ceil(share * len(predicted) - 1e-9))])


def for_promise(predicted: Array, actual: Array, promise: Promise) -> float | None:
    """The lowest threshold that held-out documents show to keep the promise, if any does.

    This is Learn then Test (Angelopoulos and others, 2021). Thresholds are tried from strict to
    loose by an exact binomial test, and the first failure ends the run, so trying many costs no
    confidence. An early failure can be bad luck, so there are several runs, which share the doubt.
    """
    from scipy.special import bdtr

    order = np.argsort(-predicted, kind="stable")
    ranked = predicted[order]
    failures = np.cumsum(actual[order] < promise.quality)
    cuts = np.flatnonzero(np.r_[ranked[1:] < ranked[:-1], True])
    shown = bdtr(failures[cuts], cuts + 1, promise.risk) <= (1 - promise.confidence) / len(_STARTS)
    reached = []
    for start in np.searchsorted(cuts + 1, np.multiply(_STARTS, promise.fewest)):
        if run := int(np.r_[shown[start:], False].argmin()):
            reached.append(float(ranked[cuts[start + run - 1]]))
    return min(reached, default=None)
