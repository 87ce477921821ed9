"""Results go to standard output; all else goes to standard error."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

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


def with_interval(cell: Mapping[str, Any]) -> str:
    if cell.get("low") is None:
        return figure(cell["score"])
    return f"{figure(cell['score'])} [{figure(cell['low'])}, {figure(cell['high'])}]"
