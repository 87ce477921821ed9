"""Runs the web server, the workers and beat, restarts what dies, and stops them together."""

import ctypes
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException

from django.db import Error, connection

from evalhub.embedded import leftovers, survivor
from evalhub.jobs import runner
from evalhub.jobs.queues import ANY, QUEUES, Queue
from scoring import InputError

_GRACE_SECONDS = 5
_MOST_FAILURES_A_MINUTE = 5
_WEB_PROCESSES = 2
_SET_PARENT_DEATH_SIGNAL = 1  # PR_SET_PDEATHSIG
_ANY_ADDRESS = {"0.0.0.0", "::"}
_CELERY = "celery --quiet --skip-checks --app evalhub.jobs.broker"
_OUR_MARK = secrets.token_hex(8)


@dataclass
class Child:
    name: str
    command: str
    environment: dict[str, str]
    listener: socket.socket | None = None
    process: subprocess.Popen[bytes] | None = None
    failures: list[float] = field(default_factory=list)
    mark: str = field(default_factory=lambda: _OUR_MARK + secrets.token_hex(8))

    def keep_running(self, in_demand: Collection[Queue]) -> None:
        if self.process is None:
            self._start()
        elif (status := self.process.poll()) is not None:
            self.kill()  # whatever it had started
            if status > 0:  # one that was killed, as for a job's memory, is not at fault
                self._count_failure(status)
            self._start()

    def _start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", *self.command.split()],
            env=self.environment | {leftovers.MARK: self.mark},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=[self.listener.fileno()] if self.listener else [],
            start_new_session=True,
            preexec_fn=_end_with_parent,
        )

    def _count_failure(self, status: int) -> None:
        now = time.monotonic()
        self.failures = [*(at for at in self.failures if at > now - 60), now]
        if len(self.failures) > _MOST_FAILURES_A_MINUTE:
            raise InputError(f"The {self.name} keeps stopping, with status {status}.")

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            leftovers.kill(self.mark)


@dataclass(kw_only=True)
class OnDemand(Child):
    """A worker that runs from its queue's first job until the queue has long been idle."""

    queue: Queue
    last_needed: float | None = None
    is_leaving: bool = False

    def keep_running(self, in_demand: Collection[Queue]) -> None:
        if self.queue in in_demand:
            self.last_needed = time.monotonic()
        if self.process and self.is_leaving:
            if self.process.poll() is not None:
                self.kill()
                self.process = None
                self.is_leaving = False
        elif self._is_needed():
            super().keep_running(in_demand)
        elif self.process:
            self.process.terminate()  # it first ends any job that it has just taken
            self.is_leaving = True

    def _is_needed(self) -> bool:
        if self.last_needed is None:
            return False
        limit = self.queue.idle_seconds
        return limit is None or time.monotonic() <= self.last_needed + limit


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on port {port}: {error}. Choose one with --port."
        ) from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in _ANY_ADDRESS else host
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def children(
    parts: list[str],
    listener: socket.socket | None,
    workers: int,
    url: str,
    queues: Collection[str] = (),
) -> list[Child]:
    """The workers serve the named `queues`, or else all."""
    for name in queues:
        if name not in QUEUES:
            raise InputError(f"There is no queue {name!r}. Choose from: {', '.join(QUEUES)}.")
    if queues and "worker" not in parts:
        raise InputError("--queue chooses workers. Add --only worker.")
    environment = os.environ | {"EVALHUB_URL": url}
    found = []
    if listener:
        found += [_web_server(listener, environment) for _ in range(_WEB_PROCESSES)]
    if "worker" in parts:
        for name in dict.fromkeys(queues or QUEUES):
            processes = workers if name == ANY.name else 1
            found += [_worker(QUEUES[name], environment) for _ in range(processes)]
    if "beat" in parts:
        found.append(Child("scheduler", f"{_CELERY} beat", environment))
    return found


def _web_server(listener: socket.socket, environment: dict[str, str]) -> Child:
    hosts = f"{os.environ.get('EVALHUB_ALLOWED_HOSTS', '')} {listener.getsockname()[0]}"
    command = f"evalhub.embedded.web {listener.fileno()}"
    return Child("web server", command, environment | {"EVALHUB_ALLOWED_HOSTS": hosts}, listener)


def _worker(queue: Queue, environment: dict[str, str]) -> Child:
    """One process, and never Celery's pool of them: those share a lock, and one that is killed
    while it waits for work takes the lock with it, which stops the others for good."""
    pool = "solo" if queue.threads == 1 else "threads"
    command = (
        f"{_CELERY} worker --queues {queue.name} --pool {pool} --concurrency {queue.threads} "
        "--without-gossip --without-mingle --without-heartbeat"
    )
    name = f"worker for {queue.label}"
    if queue.on_demand:
        return OnDemand(name, command, environment, queue=queue)
    return Child(name, command, environment)


@contextmanager
def running(wanted: list[Child]) -> Iterator[None]:
    """Start everything, and yield once the web server answers."""
    listener = next((child.listener for child in wanted if child.listener), None)
    with survivor.standing_by(_OUR_MARK):
        try:
            _keep_running(wanted)
            while listener and not _answers(address_of(listener)):
                _keep_running(wanted)
            yield
        finally:
            _stop(wanted)


def watch(wanted: list[Child], keep_database_up: Callable[[], None]) -> None:
    """Return only by an exception: an interrupt, or a process that keeps failing."""
    while True:
        keep_database_up()
        _keep_running(wanted, _in_demand(wanted))
        time.sleep(0.5)


def _in_demand(wanted: list[Child]) -> set[Queue]:
    if not any(isinstance(child, OnDemand) for child in wanted):
        return set()
    try:
        return runner.queues_in_demand()
    except Error:  # the database is away, and the next round connects again
        connection.close()
        return set()


def _keep_running(wanted: list[Child], in_demand: Collection[Queue] = ()) -> None:
    for child in wanted:
        child.keep_running(in_demand)


def _stop(wanted: list[Child]) -> None:
    """Requests get time to end. Jobs need none: one that is cut short is taken up again."""
    servers = [child.process for child in wanted if child.listener and child.process]
    for server in servers:
        server.terminate()
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        for server in servers:
            server.wait(_GRACE_SECONDS)
    for child in wanted:
        child.kill()


def _end_with_parent() -> None:
    """Not by SIGTERM, on which a worker waits for its job, however long that takes."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _answers(address: str) -> bool:
    with closing(HTTPConnection(address, timeout=2)) as server:
        try:
            server.request("GET", "/healthz")
            server.getresponse()
        except (TimeoutError, ConnectionError, HTTPException):  # it is starting, or was killed
            return False
    return True
