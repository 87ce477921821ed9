"""`evalhub serve`, `demo` and `health`."""

import os
import socket
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from django.conf import settings
from django.db import Error, connections

from evalhub.accounts import services as accounts
from evalhub.accounts.models import Project, User
from evalhub.cli.output import GATE_FAILED, present, say
from evalhub.cli.work import running_jobs
from evalhub.embedded import postgres, supervisor
from evalhub.jobs import pulses
from evalhub.jobs import services as jobs

PARTS = ["web", "worker", "beat"]


def serve(options: Namespace) -> None:
    parts = options.only or PARTS
    with (
        supervisor.listen(options.host, options.port)
        if "web" in parts
        else nullcontext() as listener
    ):
        _serve(
            options,
            parts,
            listener,
            accounts.administrator_without_password() if listener else None,
            queues=options.queue,
        )


def demo(options: Namespace) -> None:
    from evalhub.demo.loader import load_demo

    with supervisor.listen(options.host, options.port) as listener:
        say("Loading the demo. The first start compiles the metrics, which takes a few seconds.")
        trial = load_demo(running_jobs)
        administrator = User.objects.filter(is_superuser=True, is_active=True).first()
        _serve(
            options,
            PARTS,
            listener,
            accounts.administrator_without_password() or administrator,
            trial,
        )


def _serve(
    options: Namespace,
    parts: list[str],
    listener: socket.socket | None,
    guest: User | None,
    trial: str = "",
    queues: Sequence[str] = (),
) -> None:
    if not Project.objects.exists():
        accounts.ensure_project("default")
    local = f"http://{supervisor.address_of(listener)}" if listener else ""
    url = settings.SITE_URL if os.environ.get("EVALHUB_URL") or not local else local
    link = guest and url + accounts.sign_in_path(guest)
    invitation = f"\nSign in as {guest} (the link works once, within the hour):\n{link}"
    text = f"EvalHub is running at {url}/ and Ctrl-C stops it.{invitation if link else ''}"
    text += f"\nOr try judging, with no account:\n{url}{trial}" if trial else ""
    connections.close_all()
    children = supervisor.children(parts, listener, options.workers, url, queues)
    with suppress(KeyboardInterrupt), supervisor.running(children):
        present(
            options,
            {"url": local, "link": link},
            text if listener else f"Running: {', '.join(parts)}.",
        )
        supervisor.watch(children, postgres.keep_up)
    with suppress(Error):
        jobs.excuse_interrupted()


def health(options: Namespace) -> int:
    """Getting this far has shown that the database answers."""
    from evalhub.jobs.broker import app

    problem = " ".join(pulses.stalls())
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:  # each broker has errors of its own
        problem = f"The broker does not answer: {error}"
    present(options, {"status": problem or "ok"}, problem or "ok")
    return GATE_FAILED if problem else 0
