"""What a user can say about a file where it does not speak for itself. Imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass

READ_FORMATS = (
    "text",
    "csv",
    "tsv",
    "xlsx",
    "jsonl",
    "parquet",
    "fairseq",
    "wmt",
    "sgml",
    "tmx",
    "xliff",
    "po",
    "tbx",
    "mqm",
)
OBJECT_FORMATS = ("jsonl", "parquet")
"""Those that `jsonl.objects` reads. `jsonl` stands for any JSON."""
WRITE_FORMATS = ("jsonl", "csv", "xlsx", "text", "tmx")
HINTED_FILES = ("file", "source", "references")
"""The arguments that hints are about; a glossary or documents file beside them is not."""
NUMBERINGS = ("corpus", "document", "id")
"""What a table's `segment` is: a place in the corpus or in its document, or the corpus's id."""
SCORE_LEVELS = ("corpus", "domain", "document", "segment")


@dataclass(frozen=True)
class Hints:
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    """Whether a table has a header row."""
    columns: Sequence[str] = ()
    """Each is `ROLE=COLUMN`, with the column's heading, dotted name or number from 1."""
