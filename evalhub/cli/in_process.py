"""The API without a server: the client's requests go straight to its views, as the operator's."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from rest_framework.test import force_authenticate

from evalhub import api
from evalhub.accounts.models import User
from evalhub.core.refusals import PAST_A_LIMIT
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub_client.bodies import Body
from evalhub_client.transport import OnNews, Reply, Transport
from scoring import InputError


class InProcess(Transport):
    """It runs the jobs that it queues, so that no worker is needed."""

    def __init__(self, queued: list[Job]) -> None:
        self.queued = queued
        self.operator = User(username="operator", is_superuser=True)  # who is never stored

    def send(self, method: str, path: str, body: Body | None, repeatable: bool) -> Reply:
        route, _, query = path.partition("?")
        request = WSGIRequest(_environment(method, f"/api/v1/{route}", query, body))
        force_authenticate(request, self.operator)
        view = api.resolve(route)
        try:
            reply = view.func(request, *view.args, **view.kwargs)
        except tuple(PAST_A_LIMIT) as error:
            raise InputError(PAST_A_LIMIT[type(error)]) from error
        finally:
            request.close()
        return Reply(reply.status_code, iter(reply if reply.streaming else reply.render()))

    def await_job(self, job: int, on_news: OnNews, pause: float) -> None:
        running = Job.objects.filter(pk=job, state=Job.State.RUNNING)

        def on_progress(share: float) -> None:
            on_news(share, running.values_list("reason", flat=True).first() or "")

        jobs.finish(Job.objects.get(pk=job), on_progress)

    def await_run(self, run: int, pause: float) -> None:
        from evalhub.reports import alerts
        from evalhub.schedules import services as schedules
        from evalhub.schedules.models import Run

        alerts.look_around()
        advanced = schedules.advance(Run.objects.get(pk=run))
        self.queued += schedules.jobs_of(advanced).filter(state__in=Job.UNFINISHED)
        super().await_run(run, pause=0.05)

    def take_unattended_jobs(self) -> list[int]:
        """Not those of a request that was undone, as a preview's is."""
        numbers = [job.pk for job in self.queued]
        self.queued.clear()
        return list(Job.objects.filter(pk__in=numbers).order_by("pk").values_list("pk", flat=True))


@contextmanager
def in_process() -> Iterator[InProcess]:
    with jobs.kept_here() as queued:
        yield InProcess(queued)


def _environment(method: str, path: str, query: str, body: Body | None) -> dict[str, Any]:
    site = urlsplit(settings.SITE_URL)
    return {
        "REQUEST_METHOD": method,
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "HTTP_HOST": site.netloc,
        "wsgi.url_scheme": site.scheme,
        "CONTENT_TYPE": body.content_type if body else "",
        "CONTENT_LENGTH": body.length if body else 0,
        "wsgi.input": io.BufferedReader(_Chunks(body.chunks() if body else iter(()))),
    }


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = filter(None, chunks)
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size] = self.rest[:size]
        self.rest = self.rest[size:]
        return size
