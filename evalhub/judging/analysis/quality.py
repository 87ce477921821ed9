"""How carefully each judge worked."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from evalhub.formats.spool import Spool
from evalhub.judging.analysis.ratings import RatingBatch
from evalhub.judging.analysis.tables import RatingTable
from evalhub.judging.models import Judge
from scoring.arrays import Array, offsets_of, tally
from scoring.stats import attention
from scoring.stats.agreement import JudgeScales, agreement_with_others, dense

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


class _Found(NamedTuple):
    """What is known of a judge besides their sums."""

    agreement: float | None
    seconds: float | None
    is_constant: bool
    evidence_of_checks: float


def judge_reports(table: RatingTable) -> list[JudgeReport]:
    agreement = agreement_with_others(Spool(part.rated(part.comparable) for part in table.parts))
    scales = JudgeScales(Spool(part.rated(~part.control) for part in table.parts))
    constant = scales.judges[scales.spreads == 0]
    sign = 1 if table.mean.higher_is_better else -1
    medians = _median_seconds(table.parts)
    worst = table.protocol.low if sign > 0 else table.protocol.high
    ids, totals = tally((_terms(part, sign, worst) for part in table.parts), len(_Sums._fields))
    sums = dict(zip(ids.tolist(), map(_Sums._make, totals.T.tolist()), strict=True))
    evidence = _evidence_of_checks(table.parts, sign)

    def found(pk: int) -> _Found:
        return _Found(agreement.get(pk), medians.get(pk), pk in constant, evidence.get(pk, 0))

    return [_report(one, sums[one.pk], found(one.pk)) for one in table.judges if one.pk in sums]


class _Sums(NamedTuple):
    scores: float
    shared: float
    """Scores of texts that another judge scored too."""
    repeats: float
    differences: float
    controls: float
    passed: float
    missed: float
    """Controls that got neither a lower score than their original, nor the worst there is."""


def _terms(part: RatingBatch, sign: int, worst: float) -> tuple[Array, ...]:
    """The judges, and what each rating adds to their `_Sums`."""
    changes = sign * _change_from_first(part)
    repeats = part.repeat & ~np.isnan(changes)
    controls = part.control & (part.panel == 0) & ~np.isnan(changes)  # only that one is degraded
    shared = part.comparable & (np.bincount(part.text, part.comparable)[part.text] > 1)
    differences = np.where(repeats, np.abs(changes), 0)
    passed = controls & (changes < 0)
    missed = controls & ~passed & (part.value != worst)
    return part.judge, ~part.control, shared, repeats, differences, controls, passed, missed


def _evidence_of_checks(parts: Iterable[RatingBatch], sign: int) -> dict[int, float]:
    """For each judge who has had any."""

    def checks_in(part: RatingBatch) -> Array:
        firsts = part.value - _change_from_first(part)
        rows = ~part.first & (part.panel == 0) & ~np.isnan(firsts)
        return np.array([part.judge, part.control, sign * firsts, sign * part.value])[:, rows]

    judges, is_control, firsts, again = np.hstack([np.empty((4, 0)), *map(checks_in, parts)])
    found = {}
    for judge, own in _first_scores(parts, np.unique(judges)):
        rows = np.flatnonzero(judges == judge)
        controls = rows[is_control[rows] == 1]
        repeats = rows[is_control[rows] == 0]
        scores = again[controls], firsts[repeats], again[repeats]
        found[judge] = attention.of_checks(sign * own, *scores)
    return found


def _first_scores(parts: Iterable[RatingBatch], judges: Array) -> Iterator[tuple[int, Array]]:
    """One judge's at a time, from how often each gave each score."""
    rated = Spool(part.rated(part.first & np.isin(part.judge, judges)) for part in parts)
    scale, _ = tally(((part.values, 1) for part in rated), 1)
    cells = (part.judges * len(scale) + np.searchsorted(scale, part.values) for part in rated)
    keys, (counts,) = tally(((one, 1) for one in cells), 1)
    for judge in judges.astype(int).tolist():
        own = slice(*np.searchsorted(keys, [judge * len(scale), (judge + 1) * len(scale)]))
        yield judge, np.repeat(scale[keys[own] % len(scale)], counts[own].astype(int))


def _change_from_first(part: RatingBatch) -> Array:
    """Each score less the same judge's first score of that text, or NaN."""
    pairs = dense(part.judge * len(part.text) + part.text)
    first = np.full(len(pairs), np.nan)
    first[pairs[part.first]] = part.value[part.first]
    return np.asarray(part.value - first[pairs])


def _median_seconds(parts: Iterable[RatingBatch]) -> dict[int, float]:
    """From how often each judge took each tenth of a second."""

    def keys(part: RatingBatch) -> Array:
        timed = part.seconds >= 0
        tenths = np.rint(10 * part.seconds[timed]).clip(max=_TENTHS - 1).astype(np.int64)
        return np.asarray(part.judge[timed] * _TENTHS + tenths)

    found, (counts,) = tally(((keys(part), 1) for part in parts), 1)
    judges, starts = np.unique(found // _TENTHS, return_index=True)
    reached = offsets_of(counts.astype(int))
    first = reached[starts]
    last = np.append(reached[starts][1:], reached[-1]) - 1
    middles = [(first + last) // 2, (first + last + 1) // 2]
    seconds = found[np.searchsorted(reached, middles, "right") - 1] % _TENTHS / 10
    return dict(zip(judges.tolist(), seconds.mean(axis=0).tolist(), strict=True))


def _flags(sums: _Sums, found: _Found) -> list[str]:
    """Checks and agreement are weighed together, so that passing one can make up for the other."""
    of_checks = of_agreement = 0.0
    if sums.controls + sums.repeats >= attention.ENOUGH_CHECKS:
        of_checks = found.evidence_of_checks
    if found.agreement is not None and sums.shared >= attention.ENOUGH_SHARED:
        of_agreement = attention.of_agreement(found.agreement, int(sums.shared))
    careless = of_checks + of_agreement < attention.CARELESS_BELOW
    # Someone who nearly always gives one score leaves no evidence either way, but misses controls.
    misses_most = (
        sums.missed > sums.controls / 2
        and sums.controls >= attention.ENOUGH_CHECKS
        and of_checks < attention.CAREFUL_ABOVE
    )
    flags = {
        "gives every item the same score": sums.scores > 2 and found.is_constant,
        "misses most degraded controls": misses_most,
        "answers checks as if at random": careless and of_checks < 0 and not misses_most,
        "disagrees with the others": careless and of_agreement < 0,
    }
    return [flag for flag, raised in flags.items() if raised]


def _report(judge: Judge, sums: _Sums, found: _Found) -> JudgeReport:
    return {
        "id": judge.pk,
        "judge": judge.name,
        "group": judge.group,
        "excluded": judge.excluded,
        "simulated": judge.simulated,
        "n": int(sums.scores),
        "median_seconds": found.seconds,
        "agreement": found.agreement,
        "repeats": int(sums.repeats),
        "repeat_difference": sums.differences / sums.repeats if sums.repeats else None,
        "controls": int(sums.controls),
        "controls_passed": int(sums.passed),
        "flags": _flags(sums, found),
    }
