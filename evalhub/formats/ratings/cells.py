"""The values in a table of judgments."""

import ast
import json
import math
import re
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.records import is_storable

_YES = {"yes", "y", "true", "1"}
_NO = {"no", "n", "false", "0"}
_BLANKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—"}


def is_blank(text: str) -> bool:
    """Whether it is empty, or a tool's word for a value that is missing."""
    return text.strip().lower() in _BLANKS


def is_number(text: str) -> bool:
    return math.isfinite(_value(text))


def number(file: InputFile, text: str, what: str, line: int) -> float:
    if not math.isfinite(value := _value(text)):
        raise file.error(f"the {what} {text[:40]!r} is not a number.", line)
    return value


def _value(text: str) -> float:
    """With a decimal point or a decimal comma."""
    try:
        return float(text.strip().replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def score_or_gap(file: InputFile, text: str, line: int) -> float | None:
    return None if is_blank(text) else number(file, text, "score", line)


def yes_or_no(file: InputFile, text: str, what: str, line: int) -> bool | None:
    if text and text.lower() not in _YES | _NO:
        raise file.error(f"{what} is yes or no, not {text[:40]!r}.", line)
    return text.lower() in _YES if text else None


def spans_in(file: InputFile, text: str, line: int) -> list[dict[str, Any]]:
    """JSON, or the Python notation of some Appraise exports."""
    try:
        found = ast.literal_eval(text) if re.match(r"\[?\{'", text) else json.loads(text)
        return [_span(span) for span in ([found] if isinstance(found, dict) else found)]
    except (
        ValueError,
        SyntaxError,
        TypeError,
        AttributeError,
        RecursionError,
        MemoryError,
    ) as error:
        raise file.error("its error spans cannot be read.", line) from error


def _span(span: dict[str, Any]) -> dict[str, Any]:
    category = span.get("category") or span.get("error_type") or ""
    category = "/".join(category) if isinstance(category, list) else str(category)
    if not is_storable((severity := str(span.get("severity", "")).lower()) + category):
        raise ValueError
    start, end = _place(span)
    return {"start": start, "end": end, "severity": severity, "category": category}


def _place(span: dict[str, Any]) -> tuple[int | None, int | None]:
    """EvalHub's `end` follows the last character. Appraise's `end_i` is the last character."""
    start = span.get("start", span.get("start_i"))
    end = span.get("end", span.get("end_i"))
    if not (isinstance(start, int) and isinstance(end, int)):
        return None, None
    return start, end if "end" in span else end + 1
