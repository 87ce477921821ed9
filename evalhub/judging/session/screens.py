"""What a judge's browser is told. Nothing here names a system, a version or a check."""

import random
import re
from typing import Any, TypeVar

from evalhub.judging.models import Assignment, Item
from evalhub.judging.protocols import Protocol
from evalhub.judging.session.answers import choice_of

T = TypeVar("T")


def turned(values: list[T], steps: int) -> list[T]:
    steps = steps % len(values) if values else 0
    return values[steps:] + values[:steps]


def translations_in(item: Item, kind: str, assignment: int) -> list[list[str]]:
    """Each as the text before, that to judge and that after. A control degrades the first."""
    passages: list[list[str]] = item.content["translations"]
    if kind == Assignment.Kind.CONTROL:
        (before, text, after), *others = passages
        return [[before, degraded(text, assignment), after], *others]
    return passages


def shown_translations(assignment: Assignment) -> list[list[str]]:
    passages = translations_in(assignment.item, assignment.kind, assignment.pk)
    return turned(passages, assignment.rotation)


def shown_codes(assignment: Assignment) -> dict[str, Any]:
    """A control keeps its codes, since their absence would give it away."""
    content = assignment.item.content
    if "codes" not in content:
        return {}
    passages = translations_in(assignment.item, assignment.kind, assignment.pk)
    translations = [
        [marker | {"at": marker["at"] * len(shown) // max(len(whole), 1)} for marker in markers]
        for markers, (_, whole, _), (_, shown, _) in zip(
            content["codes"]["translations"], content["translations"], passages, strict=True
        )
    ]
    return {**content["codes"], "translations": turned(translations, assignment.rotation)}


def degraded(text: str, seed: int) -> str:
    """Loses a third of the text, to harm adequacy, and jumbles the rest, to harm fluency."""
    chance = random.Random(seed)
    joiner = " " if len(text.split()) > 3 else ""
    pieces = text.split() if joiner else re.findall(".{1,2}", text, re.DOTALL)
    lost = max(len(pieces) // 3, 1)
    start = chance.randrange(1, len(pieces) - lost + 1)
    first, *rest = pieces[:start] + pieces[start + lost :]
    return joiner.join([first, *chance.sample(rest, len(rest))])


def saved_mark(assignment: Assignment) -> str:
    """Names the stored answer, so that a change can say which one it replaces."""
    unanswered = assignment.state in (Assignment.State.LEASED, Assignment.State.EXPIRED)
    return "" if unanswered else assignment.updated.isoformat()


def screen(assignment: Assignment, protocol: Protocol) -> dict[str, Any]:
    content = assignment.item.content
    scores = turned(assignment.scores, assignment.rotation)
    answer = {
        "scores": scores,
        "choice": choice_of(scores),
        "spans": assignment.spans,
        "comment": assignment.comment,
    }
    saved = saved_mark(assignment)
    return {
        "sequence": assignment.sequence,
        **{name: getattr(protocol, name) for name in _ASKED},
        **{side: content[side] for side in ("source", "reference") if side in content},
        "translations": shown_translations(assignment),
        "codes": shown_codes(assignment),
        "answer": answer if saved else None,
        "saved": saved,
        "late": assignment.state == Assignment.State.LATE,
    }


_ASKED = ("question", "widget", "low", "high", "anchors", "categories", "severities")
