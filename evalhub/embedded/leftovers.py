"""Finds what a dead process had started, by a mark in the environment that all of it inherits.

Its process group would not do: an engine's command has one of its own.
"""

from contextlib import suppress

import psutil

MARK = "STARTED_BY_EVALHUB"


def kill(mark: str) -> None:
    """Every process whose mark begins with this one."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):  # it has just ended, or is another user's
            if process.environ().get(MARK, "").startswith(mark):
                process.kill()
