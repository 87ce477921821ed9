"""Checks what a judge's browser sends, and turns it into scores."""

from typing import Any, NamedTuple

from evalhub.judging.protocols import Protocol
from scoring import InputError

MAX_SPANS = 200
MAX_COMMENT = 5000
_PAIR_SCORES = {"first": [100, 0], "tie": [50, 50], "second": [0, 100]}


class Answer(NamedTuple):
    scores: list[float]
    """For the texts in the order shown. Empty for a skip."""
    spans: list[dict[str, Any]]
    comment: str


def checked(protocol: Protocol, texts: list[str], sent: dict[str, Any]) -> Answer:
    comment = sent.get("comment", "")
    if not isinstance(comment, str) or len(comment) > MAX_COMMENT:
        raise InputError(f"A comment is text of {MAX_COMMENT:,} characters at most.")
    comment = comment.replace("\0", "").encode(errors="replace").decode().strip()
    if sent.get("skip") is True:
        if not comment:
            raise InputError("Please say why you are skipping this one.")
        return Answer([], [], comment)
    spans = (
        _spans(protocol, texts[0], sent.get("spans", []))
        if protocol.widget in ("spans", "mqm")
        else []
    )
    if protocol.widget == "mqm":
        return Answer([protocol.penalty(spans)], spans, comment)
    if protocol.widget == "pair":
        if str(sent.get("choice")) not in _PAIR_SCORES:
            raise InputError("Choose the first, the second or a tie.")
        return Answer(list(_PAIR_SCORES[sent["choice"]]), [], comment)
    return Answer(_scores(protocol, len(texts), sent.get("scores")), spans, comment)


def choice_of(scores: list[float]) -> str | None:
    return next((choice for choice, same in _PAIR_SCORES.items() if same == scores), None)


def _scores(protocol: Protocol, count: int, scores: Any) -> list[float]:
    if not isinstance(scores, list) or len(scores) != count:
        raise InputError("Give each translation a score.")
    if not all(type(score) is int and protocol.low <= score <= protocol.high for score in scores):
        raise InputError(f"A score is a whole number from {protocol.low:g} to {protocol.high:g}.")
    return scores


def _spans(protocol: Protocol, text: str, spans: Any) -> list[dict[str, Any]]:
    if (
        not isinstance(spans, list)
        or len(spans) > MAX_SPANS
        or not all(isinstance(s, dict) for s in spans)
    ):
        raise InputError(f"Errors are a list of {MAX_SPANS} at most.")
    return [_span(protocol, text, span) for span in spans]


def _span(protocol: Protocol, text: str, span: dict[str, Any]) -> dict[str, Any]:
    """Offsets count code points, and the end is exclusive. Missing text has neither."""
    start = span.get("start")
    end = span.get("end")
    category = span.get("category") or ""
    placed = type(start) is int and type(end) is int and 0 <= start < end <= len(text)
    if not placed and (start, end) != (None, None):
        raise InputError("An error must lie inside the translation.")
    if span.get("severity") not in protocol.severities or category not in (
        protocol.categories or [""]
    ):
        raise InputError("Give each error its kind and severity.")
    return {"start": start, "end": end, "severity": span["severity"], "category": category}
