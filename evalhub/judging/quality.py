"""How carefully each judge worked."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from evalhub.judging.models import Judge
from evalhub.judging.ratings import Ratings
from scoring.arrays import Array
from scoring.stats.agreement import agreement_with_others, dense

ENOUGH_CONTROLS = 4
ENOUGH_TO_DOUBT = 20


class JudgeReport(TypedDict):
    id: int
    judge: str
    group: str
    excluded: bool
    simulated: bool
    n: int
    median_seconds: float | None
    agreement: float | None
    repeats: int
    repeat_difference: float | None
    controls: int
    controls_passed: int
    flags: list[str]


def judge_reports(ratings: Ratings, judges: Sequence[Judge]) -> list[JudgeReport]:
    rows = ratings.comparable
    agreement = agreement_with_others(ratings.text[rows], ratings.judge[rows], ratings.value[rows])
    changes = _change_from_first(ratings) * (1 if ratings.protocol.higher_is_better else -1)
    present = set(ratings.judge.tolist())
    return [
        _report(ratings, judge, agreement.get(judge.pk), changes)
        for judge in judges
        if judge.pk in present
    ]


def _change_from_first(ratings: Ratings) -> Array:
    """Each score less the same judge's first score of that text, or NaN."""
    pairs = dense(ratings.judge * len(ratings.text) + ratings.text)
    first = np.full(len(pairs), np.nan)
    first[pairs[ratings.first]] = ratings.value[ratings.first]
    return np.asarray(ratings.value - first[pairs])


def _report(ratings: Ratings, judge: Judge, agreement: float | None, changes: Array) -> JudgeReport:
    mine = ratings.judge == judge.pk
    values, times = (
        ratings.value[mine & ~ratings.control],
        ratings.seconds[mine & (ratings.seconds >= 0)],
    )
    repeats, controls = (
        changes[mine & kind & ~np.isnan(changes)] for kind in (ratings.repeat, ratings.control)
    )
    passed = int((controls < 0).sum())
    flags = {
        "gives every item the same score": len(values) > 2 and np.ptp(values) == 0,
        "misses most degraded controls": len(controls) >= ENOUGH_CONTROLS
        and passed < len(controls) / 2,
        "disagrees with the others": len(values) >= ENOUGH_TO_DOUBT
        and agreement is not None
        and agreement < 0,
    }
    return {
        "id": judge.pk,
        "judge": judge.name,
        "group": judge.group,
        "excluded": judge.excluded,
        "simulated": judge.simulated,
        "n": len(values),
        "median_seconds": float(np.median(times)) if len(times) else None,
        "agreement": agreement,
        "repeats": len(repeats),
        "repeat_difference": float(np.abs(repeats).mean()) if len(repeats) else None,
        "controls": len(controls),
        "controls_passed": passed,
        "flags": [flag for flag, raised in flags.items() if raised],
    }
