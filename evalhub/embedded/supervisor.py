"""Runs the web server, the workers and beat, restarts what dies, and stops them together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection

from scoring import InputError

_GRACE_SECONDS = 5
_MOST_STARTS_A_MINUTE = 6
_SET_PARENT_DEATH_SIGNAL = 1  # PR_SET_PDEATHSIG
_ANY_ADDRESS = {"0.0.0.0", "::"}
_CELERY = "celery --quiet --skip-checks --app evalhub.jobs.broker"


@dataclass
class Child:
    name: str
    command: str
    environment: dict[str, str]
    listener: socket.socket | None = None
    starts: list[float] = field(default_factory=list)

    def start(self) -> None:
        self.starts = [at for at in self.starts if at > time.monotonic() - 60] + [time.monotonic()]
        if len(self.starts) > _MOST_STARTS_A_MINUTE:
            raise InputError(f"The {self.name} keeps stopping, with status {self.process.poll()}.")
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            [sys.executable, "-P", "-m", *self.command.split()],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=[self.listener.fileno()] if self.listener else [],
            start_new_session=True,
            preexec_fn=_end_with_parent,
        )

    def stop(self) -> None:
        """Requests get time to end. Jobs need none: one that is cut short is taken up again."""
        if self.listener:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                self.process.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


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
    parts: list[str], listener: socket.socket | None, workers: int, url: str
) -> list[Child]:
    environment, found = os.environ | {"EVALHUB_URL": url}, []
    if listener:
        hosts = f"{os.environ.get('EVALHUB_ALLOWED_HOSTS', '')} {listener.getsockname()[0]}"
        command = (
            f"gunicorn evalhub.wsgi --bind fd://{listener.fileno()} --workers 2 --threads 4 "
            "--preload --graceful-timeout 3 --log-level warning --no-control-socket"
        )
        found = [
            Child("web server", command, environment | {"EVALHUB_ALLOWED_HOSTS": hosts}, listener)
        ]
    for queue, processes in {"any": workers, "quick": 1}.items() if "worker" in parts else ():
        command = (
            f"{_CELERY} worker --queues {queue} --concurrency {processes} --loglevel error "
            "--without-gossip --without-mingle --without-heartbeat"
        )
        found.append(Child(f"worker for {queue} jobs", command, environment))
    if "beat" in parts:
        found.append(Child("scheduler", f"{_CELERY} beat --loglevel critical", environment))
    return found


@contextmanager
def running(wanted: list[Child]) -> Iterator[None]:
    """Start everything, and yield once the web server answers."""
    try:
        for child in wanted:
            child.start()
        for child in wanted:
            if child.listener:
                _wait_for_answer(child, address_of(child.listener))
        yield
    finally:
        for child in reversed(wanted):
            if child.starts:
                child.stop()


def watch(wanted: list[Child], keep_database_up: Callable[[], None]) -> None:
    """Return only by an exception: an interrupt, or a process that keeps ending."""
    while True:
        keep_database_up()
        for child in wanted:
            if child.process.poll() is not None:
                child.stop()
                child.start()
        time.sleep(0.5)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)


def _wait_for_answer(server: Child, address: str) -> None:
    while server.process.poll() is None:
        connection = HTTPConnection(address, timeout=2)
        try:
            connection.request("GET", "/healthz")
            connection.getresponse()
            return
        except TimeoutError:
            pass
        finally:
            connection.close()
    raise InputError(f"The web server did not start: its status was {server.process.returncode}.")
