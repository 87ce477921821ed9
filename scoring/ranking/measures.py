"""How good a ranking is: the measures of Soricut and Echihabi (2010), and WMT12's DeltaAvg."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from scoring.arrays import Array
from scoring.ranking.training_set import Quality

QUANTILES = 4


class Measures(TypedDict):
    """In the label's points. A gain is positive where the top is better, also for TER."""

    racc: float
    quantile_racc: list[float]
    top_scores: list[float]
    vbleu_delta: float
    mae: float
    te: float
    delta_avg: float
    spearman: float | None


def best_first(merits: Array) -> Array:
    """Ties fall in a fixed random order, so that a corpus's own order gains nothing."""
    shuffled = np.random.RandomState(0).permutation(len(merits))
    return np.asarray(shuffled[np.argsort(-merits[shuffled], kind="stable")])


def volume_weighted_gain(top_scores: Sequence[float]) -> float:
    """From the scores of the top quantile, the top two, and so on to the whole.

    >>> round(volume_weighted_gain([77.9, 72.7, 66.7, 59.0]), 2)
    11.57
    """
    gains = np.subtract(top_scores[:-1], top_scores[-1])
    return float(np.average(gains, weights=np.arange(1, len(top_scores))))


def delta_avg(ranked: Array) -> float:
    """Of true values in the ranking's order (Callison-Burch and others, 2012)."""
    size = len(ranked)
    means = np.cumsum(ranked) / np.arange(1, size + 1)
    parts = np.arange(2, size // 2 + 1)
    total = 0.0
    # Many numbers of parts give parts of one width, and so share a running sum.
    widths, starts = np.unique(size // parts[::-1], return_index=True)
    for width, counts in zip(widths, np.split(parts[::-1], starts[1:]), strict=True):
        total += (np.cumsum(means[width - 1 :: width])[counts - 2] / (counts - 1)).sum()
    return float(total / len(parts) - means[-1])


def measure(predicted: Array, quality: Quality, words: Array) -> Measures:
    """`words` weigh the predictions in TE."""
    from scipy.stats import spearmanr

    sign = quality.sign
    actual = quality.values
    order = best_first(sign * predicted)
    ideal = best_first(sign * actual)
    parts = np.array_split(order, QUANTILES)
    ideal_parts = np.array_split(ideal, QUANTILES)
    hits = [int(np.isin(a, b).sum()) for a, b in zip(parts, ideal_parts, strict=True)]
    tops = [quality.overall(np.concatenate(parts[: n + 1])) for n in range(QUANTILES)]
    varied = np.ptp(predicted) > 0 and np.ptp(actual) > 0
    return {
        "racc": sum(hits) / len(order),
        "quantile_racc": [count / len(part) for count, part in zip(hits, parts, strict=True)],
        "top_scores": tops,
        "vbleu_delta": sign * volume_weighted_gain(tops),
        "mae": float(np.abs(predicted - actual).mean()),
        "te": float(np.average(predicted, weights=np.maximum(words, 1)) - tops[-1]),
        "delta_avg": delta_avg(sign * actual[order]),
        "spearman": float(spearmanr(predicted, actual).statistic) if varied else None,
    }


def of_constant(value: float, quality: Quality, words: Array) -> Measures:
    """A constant ranks nothing, so it is given what chance gives on average."""
    found = measure(np.full(len(words), value), quality, words)
    found["racc"] = 1 / QUANTILES
    found["quantile_racc"] = [1 / QUANTILES] * QUANTILES
    found["top_scores"] = [quality.overall()] * QUANTILES
    found["vbleu_delta"] = found["delta_avg"] = 0.0
    return found
