"""The one shape of a marked piece of text."""

from typing import Literal, NamedTuple


class Span(NamedTuple):
    side: Literal["source", "target"]
    start: int | None
    end: int | None
    """Offsets count code points, and the end is exclusive. Text that is missing has neither."""
    category: str = ""
    severity: str = ""
    marked_by: str = ""
