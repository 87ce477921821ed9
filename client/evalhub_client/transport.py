"""How requests reach the API: over HTTP, or inside this process."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

from evalhub_client.bodies import Body

OnNews = Callable[[float, str], None]
"""Is told a running job's share done, and why it is slow."""


class Reply(NamedTuple):
    status: int
    chunks: Iterator[bytes]


class Transport(ABC):
    """A server's workers run its jobs, so by default there is nothing to do but wait."""

    @abstractmethod
    def send(self, method: str, path: str, body: Body | None, repeatable: bool) -> Reply:
        """`path` follows `/api/v1/`. A `repeatable` request does no harm if it arrives twice."""

    def await_job(self, job: int, on_news: OnNews, pause: float) -> None:
        """Returns when it is worth looking at the job again."""
        time.sleep(pause)

    def await_run(self, run: int, pause: float) -> None:
        """The same for a schedule's run."""
        time.sleep(pause)

    def take_unattended_jobs(self) -> list[int]:
        """Those that were queued since the last call, and that no worker has been told of."""
        return []
