"""Closes what EvalHub 0.1 left open to all, and nothing that EvalHub did not make."""

import os
from pathlib import Path

from django.core.files.storage import default_storage

from evalhub.home import close_to_others, home

_IN_THE_HOME = ("control.lock", "users.lock", "postgres.lock", "postgres.log")
_RANKERS = "rankers"
_NAMED_BY_CONTENT = "[0-9a-f]" * 64


def close_earlier_files() -> None:
    for name in _IN_THE_HOME:
        close_to_others(home() / name)
    rankers = Path(default_storage.path(_RANKERS))
    if not os.access(rankers, os.R_OK):
        return
    for path in (*rankers.glob(_NAMED_BY_CONTENT), rankers):
        close_to_others(path)
    # A folder that the operator named, or keeps other things in, is theirs.
    if not os.environ.get("EVALHUB_FILES") and list(rankers.parent.iterdir()) == [rankers]:
        close_to_others(rankers.parent)
