"""Times every page and endpoint of the project that `scale` built, each in a process of its own."""

import os
import pickle
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

import httpx
from django.db import connection, connections, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIRequestFactory, force_authenticate

from benchmarks.routes import address, first_rows, routes
from benchmarks.writes import bodies, make_way
from evalhub.accounts.models import User
from evalhub.jobs import runner
from evalhub.judging.models import Judge
from evalhub.judging.session.links import judge_path

DOWNLOADS = ("corpus-export", "submission-export", "ranking-export", "export-ranking")
NOT_VISITED = ("admin:logout", "corpus-export-judgments", *DOWNLOADS)
"""The commands time those downloads."""


def in_a_child(work: Callable[[], dict]) -> dict:
    """So that each has a peak memory and an empty cache of its own."""
    connections.close_all()
    reader, writer = os.pipe()
    if not os.fork():
        found = {"status": "crash"}
        try:
            found = work()
            found["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        finally:
            os.write(writer, pickle.dumps(found))
            os._exit(0)
    os.close(writer)
    os.wait()
    with os.fdopen(reader, "rb") as answer:
        return pickle.load(answer)


def repeated(request: Callable[[], tuple[int, float]], least: int) -> dict:
    """The first time, and the best of later ones, of which a slow request gets fewer."""
    times: list[float] = []
    while len(times) < least or (len(times) < 5 and sum(times) < 2):
        with CaptureQueriesContext(connection) as queries:
            status, seconds = request()
        times.append(seconds)
        for job in list(runner.due().values_list("pk", flat=True)):  # that a page has asked for
            runner.run(job)
    best = min(times[1:] or times)
    return {"first": times[0], "seconds": best, "queries": len(queries), "status": status}


def visit(client: Client, path: str) -> tuple[int, float]:
    start = time.perf_counter()
    reply = client.get(path)
    reply.getvalue()
    return reply.status_code, time.perf_counter() - start


def pages() -> Iterator[tuple[str, dict]]:
    client = Client(SERVER_NAME="localhost")
    ids = first_rows()
    client.force_login(
        User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend"
    )
    client.get("/admin/accounts/project/")  # loads the templates that all pages share
    paths = {name: address(name, entry, ids, "mt0@1", "mt0@2") for name, entry in routes()}
    paths["the judge's next item"] = judge_path(Judge.objects.get(name="timed")) + "work/"
    for name, path in paths.items():
        if name not in NOT_VISITED:
            found = in_a_child(partial(repeated, partial(visit, client, path), 2))
            if found["status"] in (200, 500, "crash"):  # the rest take no GET, or lead elsewhere
                yield f"GET {name}", found


def encode(body: dict, stream: IO[bytes]) -> httpx.Headers:
    """Into a file, so that the sender's copy of an upload is not counted as memory."""
    fields = {name: value for name, value in body.items() if not isinstance(value, Path)}
    with ExitStack() as stack:
        files = {name: stack.enter_context(body[name].open("rb")) for name in body.keys() - fields}
        content = {"data": fields, "files": files} if files else {"json": fields}
        message = httpx.Request("POST", "/", **content)
        stream.writelines(message.stream)
    stream.seek(0)
    return message.headers


def write(view: Callable, method: str, path: str, body: dict, pk: dict) -> tuple[int, float]:
    """It is undone, so the jobs that it queues never run. The commands time those."""
    with transaction.atomic(), tempfile.TemporaryFile() as stream:
        make_way(method, path)
        headers = encode(body, stream)
        sent = {"CONTENT_LENGTH": headers["Content-Length"], "wsgi.input": stream}
        factory = APIRequestFactory(SERVER_NAME="localhost")
        request = factory.generic(method, path, content_type=headers["Content-Type"], **sent)
        force_authenticate(request, User.objects.get(username="admin"))
        start = time.perf_counter()
        status = view(request, **pk).render().status_code
        connection.check_constraints()  # which a commit would do
        seconds = time.perf_counter() - start
        transaction.set_rollback(True)
    return status, seconds


def writes(home: Path) -> Iterator[tuple[str, dict]]:
    ids = first_rows()
    known = bodies(home, ids)
    for name, entry in routes():
        for method in set(getattr(entry.callback, "actions", ())) & {"post", "patch", "delete"}:
            body = known.get(f"{method} {name}", {})
            path = address(name, entry, ids, "", "") + body.pop("?", "")
            pk = {"pk": path.split("/")[4]} if entry.pattern.regex.groupindex else {}
            request = partial(write, entry.callback, method, path, body, pk)
            yield f"{method.upper()} {name}", in_a_child(partial(repeated, request, 1))
