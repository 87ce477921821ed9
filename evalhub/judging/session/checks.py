"""Repeats and degraded controls: when a judge gets one, and what their answers to them show."""

import random

import numpy as np

from evalhub.judging.models import Assignment, Item, Judge
from evalhub.judging.protocols import Protocol
from evalhub.judging.session import pool
from scoring.stats import attention

MOST_IN_DOUBT = 16
"""A doubted judge gets checks ahead of their time, until they have had this many."""
_FIRSTS_BETWEEN = 2
_DISTANCE = range(4, 12)  # far enough back for the answer to be forgotten
_CONTROL_SHARE = 0.7  # controls say more than repeats do
_SHORTEST_DEGRADED = 21
_ANSWERS_WEIGHED = 200
_EVIDENCE_A_CHECK = 0.8
_ENOUGH_EVIDENCE = 4


def expected(firsts: int, percent: int) -> int:
    """How many go with so many first judgments."""
    return round(firsts * percent / (100 - percent))


def due(judge: Judge) -> Assignment | None:
    """An item that the judge rated a while ago, as an assignment that is not saved yet.

    Each comes at a random point of its stretch of the work, so that there is the stated share.
    """
    campaign = judge.campaign
    sequence = judge.sequence + 1
    chance = random.Random(f"{campaign.seed} {judge.name} {judge.checks}")
    is_time = judge.checks + chance.random() < (judge.done + 1) * campaign.checks / 100
    if not (is_time or (judge.doubted and judge.checks < MOST_IN_DOUBT)):
        return None
    recent = judge.assignments.filter(sequence__gte=sequence - _DISTANCE[-1]).select_related("item")
    candidates = _candidates(
        list(recent.order_by("sequence")), sequence, 1 if is_time else _FIRSTS_BETWEEN
    )
    if not candidates or not pool.available(judge, 1):  # the work never ends on a check
        return None
    earlier = chance.choice(candidates)
    item = earlier.item
    if item.blind and not pool.still_blind(judge, item):
        return None
    degrade = _can_be_degraded(item) and (judge.doubted or chance.random() < _CONTROL_SHARE)
    kind = Assignment.Kind.CONTROL if degrade else Assignment.Kind.REPEAT
    return Assignment(item=item, kind=kind, rotation=(earlier.rotation + 1) % len(item.panels))


def _candidates(recent: list[Assignment], sequence: int, firsts_between: int) -> list[Assignment]:
    """Those of the present criterion that have not been checked, unless a check has just been."""
    checks = [one for one in recent if one.kind != Assignment.Kind.FIRST]
    if any(sequence - one.sequence <= firsts_between for one in checks):
        return []
    checked = {one.item_id for one in checks}
    return [
        one
        for one in recent
        if sequence - one.sequence in _DISTANCE
        and one.state == Assignment.State.DONE
        and one.item_id not in checked
        and one.item.criterion_id == recent[-1].item.criterion_id
    ]


def _can_be_degraded(item: Item) -> bool:
    return len(item.content["translations"][0][1]) >= _SHORTEST_DEGRADED


def is_doubted(judge: Judge, check: Assignment, protocol: Protocol) -> bool:
    """Whether their checks of this criterion show less care than a reader's would by now."""
    done = judge.assignments.filter(
        state=Assignment.State.DONE,
        sequence__gt=judge.sequence - _ANSWERS_WEIGHED,
        item__criterion=check.item.criterion_id,
    )
    sign = 1 if protocol.higher_is_better else -1
    answers: dict[str, dict[int, list[float]]] = {kind: {} for kind in Assignment.Kind.values}
    for kind, item, scores in done.values_list("kind", "item", "scores"):
        answers[kind][item] = [sign * score for score in scores]
    firsts, repeats, controls = (answers[kind] for kind in ("first", "repeat", "control"))
    repeated = [item for item in repeats if item in firsts]
    evidence = attention.of_checks(
        np.array([score for scores in firsts.values() for score in scores]),
        np.array([scores[0] for scores in controls.values()]),
        np.array([firsts[item][0] for item in repeated]),
        np.array([repeats[item][0] for item in repeated]),
    )
    return evidence < min(_EVIDENCE_A_CHECK * (len(controls) + len(repeated)), _ENOUGH_EVIDENCE)
