"""Fitted models as plain arrays, so that a stored ranker depends on no library's internals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.arrays import Array, ratio

LEAF = -1
_ROWS = 2000


class Linear(NamedTuple):
    weights: Array
    """The intercept comes last."""

    def predict(self, rows: Array) -> Array:
        return np.asarray(rows @ self.weights[:-1] + self.weights[-1])

    def describe(self, names: Sequence[str]) -> list[str]:
        *slopes, constant = self.weights
        terms = [f"  {w:+.4g} × {name}" for w, name in zip(slopes, names, strict=True) if w]
        return [f"predict {constant:.4g}", *terms]


class Trees(NamedTuple):
    """Their nodes end to end. A prediction is the mean of the leaves that a row reaches."""

    roots: Array
    features: Array
    thresholds: Array
    children: Array
    """For at most the threshold and above it, or `LEAF`."""
    leaves: Array
    """A constant for each node, or a linear model's weights."""

    def predict(self, rows: Array) -> Array:
        nodes = np.tile(self.roots, len(rows))
        moving = np.flatnonzero(self.children[nodes, 0] != LEAF)
        while len(moving):
            at = nodes[moving]
            above = rows[moving // len(self.roots), self.features[at]] > self.thresholds[at]
            nodes[moving] = at = self.children[at, above.view(np.uint8)]
            moving = moving[self.children[at, 0] != LEAF]
        reached = self.leaves[nodes].reshape(len(rows), len(self.roots), -1).mean(axis=1)
        slopes = reached[:, :-1]
        return np.asarray((slopes * rows[:, : slopes.shape[1]]).sum(axis=1) + reached[:, -1])


class Kernel(NamedTuple):
    """A sum of Gaussian bumps, as a support vector machine makes."""

    scales: Array
    centres: Array
    heights: Array

    def predict(self, rows: Array) -> Array:
        scaled = rows * self.scales
        closeness = scaled @ (2 * self.centres.T)
        closeness -= (scaled**2).sum(axis=1)[:, None] + (self.centres**2).sum(axis=1)
        return np.asarray(np.exp(closeness, out=closeness) @ self.heights)


Part = Linear | Trees | Kernel
PARTS: dict[str, type[Part]] = {"Linear": Linear, "Trees": Trees, "Kernel": Kernel}


def reined(values: Array, low: Array, high: Array, slack: float) -> Array:
    """Values outside the range are drawn to within a share of its width, and keep their order."""
    inside = values.clip(low, high)
    room = slack * (high - low)
    return np.asarray(inside + room * ratio(values - inside, room + np.abs(values - inside)))


class Model(NamedTuple):
    parts: list[Part]
    """Their predictions add up."""
    low: Array
    high: Array
    """Features are held near their training range, far from which a line means nothing."""

    def predict(self, rows: Array) -> Array:
        parts = np.array_split(rows, len(rows) // _ROWS + 1)
        pieces = (reined(some, self.low, self.high, 0.25) for some in parts)
        return np.concatenate([np.sum([p.predict(x) for p in self.parts], axis=0) for x in pieces])
