from collections.abc import Mapping
from typing import Any

from django import template

from evalhub.scores.results import comparison_query
from evalhub_client.figures import figure, signed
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
def shortened(name: str, size: int) -> str:
    """In the middle, since long names mostly differ at their ends."""
    return name if len(name) <= size else f"{name[: size // 3]}…{name[size // 3 + 1 - size :]}"


@register.filter
def is_number(cell: object) -> bool:
    return isinstance(cell, int | float)


@register.filter
def has_numbers(rows: list[list[Any]], column: int) -> bool:
    return any(is_number(row[column]) for row in rows)


@register.filter
def as_cell(cell: object) -> str:
    return figure(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
