"""`evalhub serve` and `evalhub demo`."""

import socket
from argparse import Namespace
from contextlib import suppress

from django.db import connections

from evalhub.accounts import services as accounts
from evalhub.accounts.models import Project, User
from evalhub.cli.output import present, say
from evalhub.cli.work import running_jobs
from evalhub.demo.loader import load_demo
from evalhub.embedded import supervisor


def serve(options: Namespace) -> None:
    with supervisor.listen(options.host, options.port) as listener:
        _serve(options, listener, accounts.administrator_without_password())


def demo(options: Namespace) -> None:
    with supervisor.listen(options.host, options.port) as listener:
        say("Loading the demo. The first start compiles the metrics, which takes a few seconds.")
        trial = load_demo(running_jobs)
        administrator = User.objects.filter(is_superuser=True, is_active=True).first()
        _serve(options, listener, accounts.administrator_without_password() or administrator, trial)


def _serve(
    options: Namespace, listener: socket.socket, guest: User | None, trial: str = ""
) -> None:
    if not Project.objects.exists():
        accounts.ensure_project("default")
    url = f"http://{supervisor.address_of(listener)}"
    link = guest and url + accounts.sign_in_path(guest)
    connections.close_all()
    with suppress(KeyboardInterrupt), supervisor.running(listener, options.workers) as processes:
        invitation = f"\nSign in as {guest} (the link works once, within the hour):\n{link}"
        text = f"EvalHub is running at {url}/ and Ctrl-C stops it.{invitation if link else ''}"
        text += f"\nOr try judging, with no account:\n{url}{trial}" if trial else ""
        present(options, {"url": url, "link": link}, text)
        supervisor.watch(processes)
