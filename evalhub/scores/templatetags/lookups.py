from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from django import template

from evalhub.scores.verdicts import comparison_query
from evalhub_client.figures import figure, rough_digits, signed
from scoring import Metric
from scoring.stats.units import only_on

register = template.Library()
register.filter(comparison_query)
register.filter(signed)
register.filter(only_on)


@register.filter
def at(mapping: Mapping[Any, Any] | None, key: Any) -> Any:
    """`mapping[key]` for a key that is a variable, or None."""
    return mapping.get(key) if mapping else None


@register.filter
def as_score(value: float | None, metric: Metric) -> str:
    return "" if value is None else figure(value, metric.digits)


@register.filter
def as_change(value: float, metric: Metric) -> str:
    return signed(value, metric.digits)


@register.filter
def as_rough_score(value: float | None, metric: Metric) -> str:
    """For the ends of an interval, and the scores of segments."""
    return "" if value is None else figure(value, rough_digits(metric.digits, metric.scale))


@register.filter
def as_rough_change(value: float, metric: Metric) -> str:
    return signed(value, rough_digits(metric.digits, metric.scale))


@register.filter
def shortened(name: str, size: int) -> str:
    """In the middle, since long names mostly differ at their ends."""
    return name if len(name) <= size else f"{name[: size // 3]}…{name[size // 3 + 1 - size :]}"


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float)


@register.filter
def has_numbers(rows: list[list[Any]], column: int) -> bool:
    return any(is_number(row[column]) for row in rows)


@register.filter
def as_cells(row: list[Any], section: Mapping[str, Any]) -> list[tuple[str, bool]]:
    """A report's row: each cell's text, and whether it is a number."""
    columns = zip_longest(row, section.get("digits", ()))  # not every section has them
    return [(_as_text(cell, digits), is_number(cell)) for cell, digits in columns]


def _as_text(cell: object, digits: int | None) -> str:
    if isinstance(cell, float):
        return figure(cell) if digits is None else figure(cell, digits)
    return "" if cell is None else str(cell)
