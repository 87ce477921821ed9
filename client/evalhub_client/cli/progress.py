"""Signs of life, shown only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TICK_SECONDS = 0.5


@contextmanager
def bar(title: str) -> Iterator[Callable[[float], None]]:
    """For work that can say what share of it is done."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from tqdm import tqdm

    look = "{desc} {bar} {percentage:3.0f}%"
    with tqdm(total=1.0, desc=title, bar_format=look, leave=False) as shown:
        yield lambda share: shown.update(share - shown.n)  # type: ignore[misc]


@contextmanager
def clock(title: str) -> Iterator[None]:
    """For work that cannot. Quick work shows nothing."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    done = threading.Event()

    def tick() -> None:
        look = "{desc} {elapsed}"
        with tqdm(desc=title, bar_format=look, leave=False, delay=_TICK_SECONDS) as shown:
            while not done.wait(_TICK_SECONDS):
                shown.update()

    (ticking := threading.Thread(target=tick)).start()
    try:
        yield
    finally:
        done.set()
        ticking.join()
