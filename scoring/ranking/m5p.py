"""The model tree M5' (Quinlan, 1992; Wang and Witten, 1997), which Weka calls M5P."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from scoring.arrays import Array
from scoring.ranking.models import LEAF, Linear, Trees

MIN_LEAF = 4
SMOOTHING = 15
_SETTLED = 0.05
"""A node whose labels spread less than this share of all labels' spread is not split."""
_PRUNING = 2
_MOST_LEAVES = 1000


@dataclass
class _Node:
    size: int
    weights: Array
    error: float
    """The root mean square on its training rows."""
    parameters: int
    tested: set[int] = field(default_factory=set)
    feature: int = 0
    threshold: float = 0
    children: Sequence["_Node"] = ()

    @property
    def expected_error(self) -> float:
        """On new rows: the more parameters for its rows, the more the training error flatters."""
        spare = self.size - self.parameters
        return self.error * ((self.size + _PRUNING * self.parameters) / spare if spare > 0 else 10)


def fit(rows: Array, labels: Array, smooth: bool = True) -> Trees:
    least = max(MIN_LEAF, len(labels) // _MOST_LEAVES)
    root = _grow(rows, labels, _SETTLED * labels.std(), least)
    nodes = list(_walk(root, []))
    number = {id(node): at for at, (node, _) in enumerate(nodes)}
    children = [[number[id(child)] for child in node.children] for node, _ in nodes]
    return Trees(
        np.zeros(1, np.int64),
        np.array([node.feature for node, _ in nodes]),
        np.array([node.threshold for node, _ in nodes], float),
        np.array([pair or [LEAF, LEAF] for pair in children]),
        np.array([_smoothed(node, above if smooth else []) for node, above in nodes]),
    )


def _grow(rows: Array, labels: Array, settled: float, least: int) -> _Node:
    """Split, then on the way back up keep the split only if it beats one linear model."""
    split = _best_split(rows, labels, least) if labels.std() > settled else None
    if split is None:
        return _linear(rows, labels, set())
    feature, threshold = split
    above = rows[:, feature] > threshold
    children = [_grow(rows[mine], labels[mine], settled, least) for mine in (~above, above)]
    leaf = _linear(rows, labels, {feature}.union(*(child.tested for child in children)))
    error = np.sqrt(sum(child.size * child.error**2 for child in children) / leaf.size)
    parameters = 1 + sum(child.parameters for child in children)
    branch = _Node(leaf.size, leaf.weights, error, parameters, leaf.tested, *split, children)
    return leaf if leaf.expected_error <= branch.expected_error + 1e-4 * settled else branch


def _best_split(rows: Array, labels: Array, least: int) -> tuple[int, float] | None:
    """The one that most reduces the labels' standard deviation."""
    size = len(labels)
    order = np.argsort(rows, axis=0, kind="stable")
    values = np.take_along_axis(rows, order, 0)
    sorted_labels = labels[order] - labels.mean()
    sums = sorted_labels.cumsum(axis=0)
    squares = (sorted_labels**2).cumsum(axis=0)
    left = np.arange(1, size)[:, None]
    spread = np.sqrt(np.abs(left * squares[:-1] - sums[:-1] ** 2))
    spread += np.sqrt(np.abs((size - left) * (squares[-1] - squares[:-1]) - sums[:-1] ** 2))
    allowed = (values[1:] > values[:-1]) & (left >= least) & (size - left >= least)
    if not allowed.any():
        return None
    at, feature = np.unravel_index(np.where(allowed, spread, np.inf).argmin(), spread.shape)
    below, above = values[at : at + 2, feature]
    return int(feature), float(min((below + above) / 2, np.nextafter(above, below)))


def _linear(rows: Array, labels: Array, tested: set[int]) -> _Node:
    """On the features tested below, dropping terms while the expected error does not rise."""
    kept = [feature for feature in sorted(tested) if np.ptp(rows[:, feature]) > 0]
    node, weakest = _regression(rows, labels, kept)
    while kept:
        kept.pop(weakest)
        simpler, weakest = _regression(rows, labels, kept)
        if node.parameters < node.size and simpler.expected_error > node.expected_error + 1e-9:
            break
        node = simpler
    node.tested = tested
    return node


def _regression(rows: Array, labels: Array, kept: list[int]) -> tuple[_Node, int]:
    """With the place in `kept` of the term whose loss would cost least."""
    means = rows[:, kept].mean(axis=0)
    scales = rows[:, kept].std(axis=0)
    terms = (rows[:, kept] - means) / scales
    target = labels - labels.mean()
    inverse = np.linalg.inv(terms.T @ terms + 1e-6 * np.eye(len(kept)))
    slopes = inverse @ (terms.T @ target)
    weights = np.zeros(rows.shape[1] + 1)
    weights[kept] = slopes / scales
    weights[-1] = labels.mean() - means @ (slopes / scales)
    node = _Node(len(labels), weights, float((target - terms @ slopes).std()), len(kept) + 1)
    return node, int((slopes**2 / inverse.diagonal()).argmin()) if kept else 0


def _walk(node: _Node, above: list[_Node]) -> Iterator[tuple[_Node, list[_Node]]]:
    yield node, above
    for child in node.children:
        yield from _walk(child, [node, *above])


def _smoothed(node: _Node, above: list[_Node]) -> Array:
    """Blending with each ancestor's prediction is linear, so it is done once, to the weights."""
    weights = node.weights
    for below, parent in zip([node, *above], above, strict=False):
        weights = (below.size * weights + SMOOTHING * parent.weights) / (below.size + SMOOTHING)
    return weights


def describe(tree: Trees, names: Sequence[str], sign: int = 1, node: int = 0) -> list[str]:
    """The tree as indented lines. `sign` turns predictions back where lower labels are better."""
    if tree.children[node, 0] == LEAF:
        return Linear(sign * tree.leaves[node]).describe(names)
    lines = []
    for relation, child in zip("≤>", tree.children[node], strict=True):
        lines.append(f"if {names[tree.features[node]]} {relation} {tree.thresholds[node]:.4g}:")
        lines += [f"│ {line}" for line in describe(tree, names, sign, child)]
    return lines
