"""Whether a judge reads what they rate.

Evidence is the log of how much likelier their answers are from someone who reads than from someone
whose answers have nothing to do with the text. The second is known exactly, whatever scores they
favour: each answer is as likely to fall anywhere among their others.
"""

import numpy as np

from scoring.arrays import Array

CARELESS_BELOW = -1.25
CAREFUL_ABOVE = 1.25
# Fewer checks, or fewer items in common with other judges, are not weighed.
ENOUGH_CHECKS = 4
ENOUGH_SHARED = 20
# For a reader: the share of checks that they notice, and how near the end those then fall.
_CONTROL = (0.88, 6)
_REPEAT = (0.75, 3)
# Both in Fisher's z.
_USUAL_AGREEMENT = 0.5
_AGREEMENT_SPREAD = 0.3
_WORST_OPPOSITION = -2


def of_checks(own: Array, controls: Array, firsts: Array, repeats: Array) -> float:
    """A reader gives degraded `controls` the lowest of their `own` scores, and `repeats` scores
    near to the `firsts`. Higher must be better.

    >>> own, none = np.array([2, 3, 3, 4, 4, 4, 5, 5]), np.array([])
    >>> [round(of_checks(own, np.array(scores), none, none), 1) for scores in ([1, 2], [4, 5])]
    [2.6, -3.3]
    """
    own = np.sort(own)
    lower, as_low = (np.searchsorted(own, controls, side) for side in ("left", "right"))
    distances = np.abs(repeats - firsts)
    nearer, as_near = (_within(own, firsts, distances + margin) for margin in (-1e-9, 1e-9))
    return _log_ratio(lower, as_low, len(own), _CONTROL) + _log_ratio(
        nearer, as_near, len(own), _REPEAT
    )


def _within(own: Array, centres: Array, distances: Array) -> Array:
    inside = np.searchsorted(own, centres + distances) - np.searchsorted(own, centres - distances)
    return np.asarray(inside.clip(min=0))


def _log_ratio(ahead: Array, level: Array, count: int, reader: tuple[float, int]) -> float:
    """Each check lies between two places among `count` other answers, as ties leave a range."""
    noticed, sharpness = reader
    start = ahead / (count + 1)
    end = (level + 1) / (count + 1)
    if_noticed = ((1 - start) ** sharpness - (1 - end) ** sharpness) / (end - start)
    return float(np.log(noticed * if_noticed + 1 - noticed).sum())


def of_agreement(correlation: float, count: int) -> float:
    """From Pearson's r with the other judges of `count` items, which must be over three.

    >>> [round(of_agreement(r, 50), 1) for r in (-0.5, 0, 0.5)]
    [-4.0, -2.0, 6.3]
    """
    z = np.arctanh(np.clip(correlation, -0.99, 0.99))
    by_chance = 1 / (count - 3)
    if z < 0:  # neither kind of judge explains this, and it is worse than no agreement
        return of_agreement(0, count) + float(max(z / np.sqrt(by_chance), _WORST_OPPOSITION))
    of_readers = by_chance + _AGREEMENT_SPREAD**2
    squares = z**2 / by_chance - (z - _USUAL_AGREEMENT) ** 2 / of_readers
    return float(squares + np.log(by_chance / of_readers)) / 2
