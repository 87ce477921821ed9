"""Asks before what is hard to undo, where there is a person to ask."""

import sys

from evalhub.cli.output import say
from evalhub.cli.progress import clock_stopped
from scoring import InputError


def has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> None:
    """Ends the command unless the answer is yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was changed.")


def warn(warning: str) -> None:
    """A script is told, and goes on."""
    with clock_stopped():
        say(f"Warning: {warning}")
        if has_a_person():
            ask("Store it anyway?")
