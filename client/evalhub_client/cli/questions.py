"""Asks before what is hard to undo, where there is a person to ask."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalhub_client.cli.output import say
from evalhub_client.cli.progress import bar, clock
from evalhub_client.errors import Refused
from evalhub_client.session import Observer


def has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> None:
    """Ends the command unless the answer is yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("Nothing was changed.")


class Terminal(Observer):
    """Shows the client's progress and news, and passes its questions on."""

    def __init__(self) -> None:
        self.can_ask = has_a_person()

    def tell(self, message: str) -> None:
        say(message)

    def confirm(self, warning: str) -> None:
        say(f"Warning: {warning}")
        ask("Store it anyway?")

    @contextmanager
    def progress(self, title: str) -> Iterator[Callable[[float], None]]:
        with bar(title) as show:
            yield show

    @contextmanager
    def busy(self, title: str) -> Iterator[None]:
        with clock(title):
            yield
