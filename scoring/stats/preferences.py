"""Scores from pairwise preferences, which allow for whom each system has met.

Statistics have two columns for each pair of systems that has met: the first one's points, where a
win is 100 and a tie 50, and the number of contests.
"""

import numpy as np

from scoring.arrays import Array, ratio
from scoring.stats.clusters import clusters_of
from scoring.stats.resampling import critical_value, swap_draws

WIN = 100
_SHRINKAGE = 1e-7
"""Keeps the strength of a system that has never lost finite, and moves no other."""
_MOST_STEPS = 100


def leagues_of(pairs: Array) -> list[list[int]]:
    """The sets of systems that contests connect, the largest first."""
    leagues: list[set[int]] = []
    for pair in pairs.tolist():
        joined = set(pair).union(*(one for one in leagues if not one.isdisjoint(pair)))
        leagues = [one for one in leagues if one.isdisjoint(pair)] + [joined]
    return sorted(map(sorted, leagues), key=lambda league: (-len(league), league))


class League:
    """Bradley and Terry's model of systems that contests connect, numbered from 0.

    >>> league = League(np.array([[0, 1], [1, 2]]))
    >>> league.scores(np.array([7500, 100, 7500, 100])).round(1).tolist()
    [82.5, 50.0, 17.5]
    """

    def __init__(self, pairs: Array) -> None:
        self.pairs = pairs
        self.size = int(pairs.max()) + 1

    def scores(self, totals: Array) -> Array:
        """The points that each system would get, on average, against all the others."""
        against_itself = WIN / 2
        return np.round((self.expected(totals).sum(axis=-1) - against_itself) / (self.size - 1), 4)

    def expected(self, totals: Array) -> Array:
        """The points that each system would get against each other one."""
        contests = self._by_system(totals[..., 1::2], totals[..., 1::2])
        first_wins = totals[..., ::2] / WIN
        wins = self._by_system(first_wins, totals[..., 1::2] - first_wins).sum(axis=-1)
        strengths = np.zeros(wins.shape)
        identity = np.eye(self.size)
        for _ in range(_MOST_STEPS):  # Newton's method
            chances = _chances(strengths)
            slopes = wins - (contests * chances).sum(axis=-1) - _SHRINKAGE * strengths
            weights = contests * chances * (1 - chances)
            curvature = identity * (weights.sum(axis=-1, keepdims=True) + _SHRINKAGE) - weights
            steps = np.linalg.solve(curvature, slopes[..., None])[..., 0]
            steps -= steps.mean(axis=-1, keepdims=True)  # only differences in strength count
            longest = np.abs(steps).max(axis=-1, keepdims=True)
            strengths += steps / np.maximum(longest / 2, 1)
            if longest.max() < 1e-6:
                break
        return WIN * _chances(strengths)

    def _by_system(self, of_first: Array, of_second: Array) -> Array:
        """From values for each pair, a table of systems by systems."""
        table = np.zeros((*of_first.shape[:-1], self.size, self.size))
        first, second = self.pairs.T
        table[..., first, second] = of_first
        table[..., second, first] = of_second
        return table

    def clusters(self, units: Array) -> list[int]:
        """A system beats another only by significant wins head to head, or a chain of them.

        Significance is simultaneous over all pairs, as in `rank_clusters`.
        """
        leads = units[:, ::2] - units[:, 1::2] * WIN / 2
        spreads = np.sqrt((leads**2).sum(axis=0))
        by_chance = ratio((1 - 2 * swap_draws(len(units))) @ leads, spreads)
        critical = critical_value(np.abs(by_chance).max(axis=1)) + 1e-9
        observed = ratio(leads.sum(axis=0), spreads)
        beats = self._by_system(observed > critical, observed < -critical) > 0
        for between in range(self.size):
            beats |= np.outer(beats[:, between], beats[between])
        order = np.argsort(-self.scores(units.sum(axis=0)), kind="stable")
        return clusters_of(order, beats[order][:, order])


def _chances(strengths: Array) -> Array:
    return np.asarray((1 + np.tanh((strengths[..., :, None] - strengths[..., None, :]) / 2)) / 2)
