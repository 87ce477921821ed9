"""JSON values as every reader of objects gets them, and the dotted names of those inside others."""

import json
from collections.abc import Iterator
from typing import Any

Fields = dict[str, Any]
Objects = Iterator[tuple[int, Fields]]
"""Each with its line, or its row in Parquet."""


class Number(str):
    """A number as it is spelled: the id 1.10 is not 1.1."""

    __slots__ = ()


DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None)
NESTED = (dict, list)


def is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, Number)


def as_cell(value: Any) -> str:
    """A value that is not nested, as a table would have it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if value is None:
        return ""
    return str(value) if isinstance(value, Number) else value


def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """
    >>> list(leaves("doc", {"text": {"en": "a"}, "tags": ["b"]}))
    [('doc.text.en', 'a'), ('doc.tags.0', 'b')]
    """
    if not isinstance(value, NESTED):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, NESTED):
            yield from leaves(f"{name}.{key}", inner)
        else:
            yield f"{name}.{key}", inner
