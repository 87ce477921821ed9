"""How carefully each judge worked."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict

import numpy as np

from evalhub.formats.spool import Spool
from evalhub.judging.models import Judge
from evalhub.judging.ratings import Ratings
from evalhub.judging.tables import Table
from scoring.arrays import Array, offsets_of, tally
from scoring.stats.agreement import JudgeScales, agreement_with_others, dense

ENOUGH_CONTROLS = 4
ENOUGH_TO_DOUBT = 20
_TENTHS = 36_000  # of a second. Times count up to an hour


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


def judge_reports(table: Table) -> list[JudgeReport]:
    agreement = agreement_with_others(Spool(part.rated(part.comparable) for part in table.parts))
    scales = JudgeScales(Spool(part.rated(~part.control) for part in table.parts))
    constant = scales.judges[scales.spreads == 0]
    sign, medians = 1 if table.mean.higher_is_better else -1, _median_seconds(table.parts)
    ids, sums = tally((_terms(part, sign) for part in table.parts), len(_Sums._fields))
    found = dict(zip(ids.tolist(), map(_Sums._make, sums.T.tolist()), strict=True))
    return [
        _report(one, found[one.pk], agreement.get(one.pk), medians.get(one.pk), one.pk in constant)
        for one in table.judges
        if one.pk in found
    ]


class _Sums(NamedTuple):
    scores: float
    repeats: float
    differences: float
    controls: float
    passed: float


def _terms(part: Ratings, sign: int) -> tuple[Array, ...]:
    """The judges, and what each rating adds to their `_Sums`."""
    changes = sign * _change_from_first(part)
    repeats, controls = (kind & ~np.isnan(changes) for kind in (part.repeat, part.control))
    differences = np.where(repeats, np.abs(changes), 0)
    return part.judge, ~part.control, repeats, differences, controls, controls & (changes < 0)


def _change_from_first(part: Ratings) -> Array:
    """Each score less the same judge's first score of that text, or NaN."""
    pairs = dense(part.judge * len(part.text) + part.text)
    first = np.full(len(pairs), np.nan)
    first[pairs[part.first]] = part.value[part.first]
    return np.asarray(part.value - first[pairs])


def _median_seconds(parts: Iterable[Ratings]) -> dict[int, float]:
    """From how often each judge took each tenth of a second."""

    def keys(part: Ratings) -> Array:
        timed = part.seconds >= 0
        tenths = np.rint(10 * part.seconds[timed]).clip(max=_TENTHS - 1).astype(np.int64)
        return np.asarray(part.judge[timed] * _TENTHS + tenths)

    found, (counts,) = tally(((keys(part), 1) for part in parts), 1)
    judges, starts = np.unique(found // _TENTHS, return_index=True)
    reached = offsets_of(counts.astype(int))
    first, last = reached[starts], np.append(reached[starts][1:], reached[-1]) - 1
    middles = [(first + last) // 2, (first + last + 1) // 2]
    seconds = found[np.searchsorted(reached, middles, "right") - 1] % _TENTHS / 10
    return dict(zip(judges.tolist(), seconds.mean(axis=0).tolist(), strict=True))


def _report(
    judge: Judge, sums: _Sums, agreement: float | None, seconds: float | None, constant: bool
) -> JudgeReport:
    careless = sums.controls >= ENOUGH_CONTROLS and sums.passed < sums.controls / 2
    flags = {
        "gives every item the same score": sums.scores > 2 and constant,
        "misses most degraded controls": careless,
        "disagrees with the others": sums.scores >= ENOUGH_TO_DOUBT and (agreement or 0) < 0,
    }
    return {
        "id": judge.pk,
        "judge": judge.name,
        "group": judge.group,
        "excluded": judge.excluded,
        "simulated": judge.simulated,
        "n": int(sums.scores),
        "median_seconds": seconds,
        "agreement": agreement,
        "repeats": int(sums.repeats),
        "repeat_difference": sums.differences / sums.repeats if sums.repeats else None,
        "controls": int(sums.controls),
        "controls_passed": int(sums.passed),
        "flags": [flag for flag, raised in flags.items() if raised],
    }
