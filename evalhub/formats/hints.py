"""What a user can say about a file where it does not speak for itself. Imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass

OBJECT_FORMATS = ("jsonl", "parquet")
"""Those that `jsonl.objects` reads. `jsonl` stands for any JSON."""
HINTED_FILES = ("file", "source", "references")
"""The arguments that hints are about; a glossary or documents file beside them is not."""


@dataclass(frozen=True)
class Hints:
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    """Whether a table has a header row."""
    columns: Sequence[str] = ()
    """Each is `ROLE=COLUMN`, with the column's heading, dotted name or number from 1."""
