"""Runs the web server, the worker and beat, and stops them together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

from scoring import InputError

_GRACE_SECONDS = 5
_SET_PARENT_DEATH_SIGNAL = 1  # PR_SET_PDEATHSIG
_ANY_ADDRESS = {"0.0.0.0", "::"}

Processes = dict[str, subprocess.Popen[bytes]]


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


@contextmanager
def running(listener: socket.socket, workers: int) -> Iterator[Processes]:
    """Start everything, and yield once the web server answers."""
    processes: Processes = {}
    hosts = f"{os.environ.get('EVALHUB_ALLOWED_HOSTS', '')} {listener.getsockname()[0]}"
    try:
        for name, arguments in _commands(listener, workers).items():
            processes[name] = subprocess.Popen(
                [sys.executable, "-P", "-m", *arguments],
                env=os.environ | {"EVALHUB_ALLOWED_HOSTS": hosts},
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
                pass_fds=[listener.fileno()] if name == "web server" else [],
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )
        address = address_of(listener)
        listener.close()  # the web server has its own copy, so a crash there refuses the request
        _wait_for_answer(address)
        yield processes
    finally:
        _stop(processes)


def watch(processes: Processes) -> None:
    """Return only by an exception: an interrupt, or a process that has ended."""
    while True:
        for name, process in processes.items():
            if process.poll() is not None:
                raise InputError(f"The {name} stopped with status {process.returncode}.")
        time.sleep(0.5)


def _commands(listener: socket.socket, workers: int) -> dict[str, list[str]]:
    celery = "celery --quiet --app evalhub.jobs.broker"
    commands = {
        "web server": f"gunicorn evalhub.wsgi --bind fd://{listener.fileno()} --workers 2 "
        "--threads 4 --graceful-timeout 3 --log-level warning --no-control-socket",
        "worker": f"{celery} worker --concurrency {workers} --loglevel warning "
        "--without-gossip --without-mingle --without-heartbeat",
        "scheduler": f"{celery} beat --loglevel warning --max-interval 1",
    }
    return {name: command.split() for name, command in commands.items()}


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)


def _wait_for_answer(address: str) -> None:
    connection = HTTPConnection(address, timeout=120)
    try:
        connection.request("GET", "/healthz")
        connection.getresponse()
    except OSError as error:
        raise InputError(f"The web server did not start: {error}.") from error
    finally:
        connection.close()


def _stop(processes: Processes) -> None:
    """A job that is cut short is taken up again at the next start."""
    for process in processes.values():
        process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for process in processes.values():
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            process.wait(max(deadline - time.monotonic(), 0))
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
