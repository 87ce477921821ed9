"""What all of the client's methods stand on: finding things by name, and waiting for jobs."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from evalhub_client.api import Api, Record
from evalhub_client.errors import JobFailed, Refused, ServerFault
from evalhub_client.transport import Transport

UNFINISHED = ("queued", "running")
FAILURES = {"crashed": ServerFault, "failed": JobFailed, "cancelled": JobFailed}
_LONGEST_PAUSE = 2
_LONG_IN_QUEUE = 30


class Observer:
    """Is told what happens during a call. This one lets it pass, and asks nothing."""

    can_ask = False

    def tell(self, message: str) -> None:
        pass

    def confirm(self, warning: str) -> None:
        """If it `can_ask`. It refuses by raising."""

    @contextmanager
    def progress(self, title: str) -> Iterator[Callable[[float], None]]:
        yield lambda share: None

    @contextmanager
    def busy(self, title: str) -> Iterator[None]:
        yield


def pauses() -> Iterator[float]:
    """Short at first, since most jobs are."""
    pause = 0.05
    while True:
        yield pause
        pause = min(1.3 * pause, _LONGEST_PAUSE)


class Session:
    def __init__(self, transport: Transport, project: str | None, observer: Observer) -> None:
        self.api = Api(transport)
        self.project = project
        self.observer = observer

    def find(self, **names: str | None) -> dict[str, int]:
        """The ids of what is named, and of its project, such as `find(corpus="dev")["corpus"]`."""
        return self.api.get("lookup/", project=self.project, **names)

    def _corpus_path(self, corpus: str) -> str:
        return f"corpora/{self.find(corpus=corpus)['corpus']}/"

    @contextmanager
    def _project_made_if_new(self) -> Iterator[int]:
        """A new one is announced, since its name may be a slip, and goes if nothing is stored."""
        names = [project["name"] for project in self.api.rows("projects/")]
        wanted = self.project or "default"
        if wanted in names or (names and not self.project):
            yield self.find()["project"]
            return
        made = self.api.post("projects/", {"name": wanted})["id"]
        try:
            yield made
        except Refused:
            self.api.delete(f"projects/{made}/")
            raise
        if names:
            self.observer.tell(f"{wanted} is a new project, beside: {', '.join(names[:20])}.")

    def wait(self, jobs: Iterable[Record] = (), strict: bool = True) -> list[Record]:
        """The jobs once they have ended, or have put themselves off. If `strict`, one that fails
        raises `JobFailed`, after the others have ended."""
        waiting = deque(job["id"] for job in jobs)
        wanted = list(waiting)
        ended: dict[int, Record] = {}
        waiting.extend(self.api.transport.take_unattended_jobs())
        while waiting:
            if (number := waiting.popleft()) not in ended:
                ended[number] = self._follow(number)
            waiting.extend(self.api.transport.take_unattended_jobs())
        self._check(list(ended.values()), strict)
        return [ended[number] for number in wanted]

    def _wait_or_cancel(self, job: Record) -> Record:
        """For paid work, which a worker would go on with after Ctrl-C."""
        try:
            job = self._follow(job["id"])
        except KeyboardInterrupt:
            with suppress(Refused):  # it has just ended
                self.api.post(f"jobs/{job['id']}/cancel/")
            raise
        if job["state"] != "done":
            raise JobFailed(f"{job['title']}: {job['reason']}")
        return job

    def _follow(self, number: int) -> Record:
        job = self.api.get(f"jobs/{number}/")
        began = time.monotonic()
        last_news = ""
        with self.observer.progress(job["title"]) as show:

            def on_news(share: float, news: str) -> None:
                nonlocal last_news
                show(share)
                if news and news != last_news:
                    self.observer.tell(news)
                last_news = news

            for pause in pauses():
                if job["state"] not in UNFINISHED or job["postponed"]:
                    break
                if job["state"] == "running":
                    on_news(job["progress"], job["reason"])
                elif time.monotonic() - began > _LONG_IN_QUEUE:
                    on_news(0, f"{job['title']} is still waiting for a worker.")
                self.api.transport.await_job(number, on_news, pause)
                job = self.api.get(f"jobs/{number}/")
        return job

    def _check(self, jobs: list[Record], strict: bool) -> None:
        failed = [job for job in jobs if strict and job["state"] in FAILURES]
        for job in jobs:
            if job["reason"] and job not in failed[:1]:
                self.observer.tell(f"{job['title']}: {job['reason']}")
        if failed:
            first = failed[0]
            raise FAILURES[first["state"]](f"{first['title']}: {first['reason']}")
