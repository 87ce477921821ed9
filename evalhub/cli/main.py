"""The `evalhub` command: the client's commands on a local home or a server, and the operator's."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from evalhub.cli import arguments as local_commands
from evalhub.logs import without_secrets
from evalhub.tuning import tune_process
from evalhub_client.cli import files, unattended
from evalhub_client.cli.arguments import Commands
from evalhub_client.cli.main import Program
from evalhub_client.cli.questions import Terminal
from evalhub_client.client import Client
from evalhub_client.errors import Refused

_MAY_BEGIN_AN_INSTALLATION = {
    files.import_corpus,
    unattended.set_engine,
    "accounts.add_user",
    "accounts.invite",
    "backups.restore",
    "language_models.add",
    "serving.demo",
    "serving.serve",
}
"""Every other command needs one that exists, so that a mistyped home is refused and not made."""


class FullProgram(Program):
    """A local command's handler is the name of a function in `evalhub.cli`, imported late."""

    def add_commands(self, commands: Commands) -> None:
        super().add_commands(commands)
        local_commands.add_to(commands)

    def carry_out(self, arguments: Namespace) -> int | None:
        is_local = isinstance(arguments.handler, str)
        needs_database = getattr(arguments, "needs_database", True)
        if arguments.server and not is_local:
            return super().carry_out(arguments)
        if arguments.server and needs_database:
            raise Refused(
                "This command works on an installation itself, and not through its server. Run it "
                "there, without --server or EVALHUB_SERVER."
            )
        from scoring import InputError

        try:
            with _installation(arguments) if needs_database else nullcontext():
                return _run_local(arguments) if is_local else _run_in_process(arguments)
        except InputError as error:
            raise Refused(str(error)) from error

    def describe_crash(self) -> str:
        return without_secrets(super().describe_crash())


def _run_local(arguments: Namespace) -> int | None:
    module, function = arguments.handler.split(".")
    return getattr(import_module(f"evalhub.cli.{module}"), function)(arguments)


def _run_in_process(arguments: Namespace) -> int | None:
    from evalhub.cli.in_process import in_process

    project = arguments.project
    if project is None and "spans_projects" not in arguments:
        project = "default"
    with in_process() as transport:
        hub = Client(transport, project=project, observer=Terminal())
        status = arguments.handler(hub, arguments)
        hub.wait(strict=False)  # what is left would wait for a server that may never be started
        return status


@contextmanager
def _installation(arguments: Namespace) -> Iterator[None]:
    from evalhub.embedded.startup import application
    from evalhub.home import has_no_database, scratch_home

    is_preview = getattr(arguments, "preview", False)
    may_begin = arguments.handler in _MAY_BEGIN_AN_INSTALLATION
    if is_preview and may_begin and has_no_database():
        with scratch_home(), application():
            yield
    else:
        with application(getattr(arguments, "migrate", True), may_begin and not is_preview):
            yield


def main(command_line: Sequence[str] | None = None) -> int:
    return FullProgram().main(command_line)


def run() -> None:
    tune_process()
    FullProgram().run()
