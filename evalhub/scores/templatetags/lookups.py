from collections.abc import Mapping
from typing import Any

from django import template

register = template.Library()


@register.filter
def at(mapping: Mapping[Any, Any] | None, key: Any) -> Any:
    """`mapping[key]` for a key that is a variable, or None."""
    return mapping.get(key) if mapping else None
