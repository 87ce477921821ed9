"""Lets one thread end the requests and commands that others are waiting on."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Interruption:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._endings: list[Callable[[], object]] = []
        self._has_come = False

    @contextmanager
    def ended_by(self, ending: Callable[[], object]) -> Iterator[None]:
        """An interruption during the block, or before it, calls `ending`."""
        with self._lock:
            self._endings.append(ending)
        try:
            if self._has_come:
                self.interrupt()
            yield
        finally:
            with self._lock:
                self._endings.remove(ending)

    def interrupt(self) -> None:
        with self._lock:
            self._has_come = True
            for ending in self._endings:
                with suppress(OSError):  # it has just ended by itself
                    ending()
