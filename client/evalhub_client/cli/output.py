"""Results go to standard output; all else goes to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from evalhub_client.cli.progress import clock
from evalhub_client.errors import Refused
from evalhub_client.figures import figure

GATE_FAILED = 1


def say(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr)


def present(options: Namespace, document: Any, as_text: str | Callable[[], str]) -> None:
    if options.json:
        print(json.dumps(document, indent=1), flush=True)
    else:
        print(as_text if isinstance(as_text, str) else as_text(), flush=True)


def table(headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """A column with nothing in it is left out."""
    from tabulate import tabulate

    filled = [
        not rows or any(row[at] not in ("", None) for row in rows) for at in range(len(headers))
    ]
    kept = [list(compress(row, filled)) for row in (headers, *rows)]
    return tabulate(kept, "firstrow", disable_numparse=True)


def with_interval(cell: Mapping[str, Any], digits: int = 2) -> str:
    score = figure(cell["score"], digits)
    if cell.get("low") is None:
        return score
    return f"{score} [{figure(cell['low'], digits)}, {figure(cell['high'], digits)}]"


def present_rows(
    options: Namespace, key: str, rows: Sequence[Mapping[str, Any]], headings: Mapping[str, str]
) -> None:
    """As a table of the fields that have `headings`, or in JSON as a list under `key`."""
    cells = [[row[field] for field in headings] for row in rows]
    present(options, {key: rows}, lambda: table(list(headings.values()), cells))


def write(options: Namespace, chunks: Iterable[bytes], is_binary: bool = False) -> None:
    """To `options.output`, which is replaced only once all has come, or to standard output."""
    if not options.output:
        if is_binary and sys.stdout.isatty():
            raise Refused("This file is not text. Name one with -o.")
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
        return
    path = Path(options.output)
    if path.exists() and not path.is_file():  # such as /dev/null, which must not be replaced
        with path.open("wb") as device:
            device.writelines(chunks)
        return
    draft = path.resolve().with_name(f".{path.name}.part")
    try:
        with clock("Exporting"), draft.open("wb") as file:
            file.writelines(chunks)
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)
