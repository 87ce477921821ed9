"""Parses the command line, runs the command, and turns its outcome into an exit status."""

import gc
import io
import os
import signal
import sys
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from evalhub_client.cli import (
    amending,
    comparing,
    files,
    judging,
    metrics,
    ranking,
    results,
    unattended,
)
from evalhub_client.cli.arguments import Commands, add_group, add_server_option
from evalhub_client.cli.questions import Terminal
from evalhub_client.client import Client
from evalhub_client.errors import EvalHubError, ServerFault

BAD_INPUT = 2
CRASHED = 3
INTERRUPTED = 130


class Program:
    """The command of an install that has only the client. EvalHub's own extends it."""

    def parser(self) -> ArgumentParser:
        parser = ArgumentParser(prog="evalhub", description="Track and score machine translation.")
        parser.set_defaults(server=os.environ.get("EVALHUB_SERVER"), check=None)
        add_server_option(parser)
        top = parser.add_subparsers(required=True, metavar="COMMAND")
        imports = add_group(top, "import", "bring in a corpus, a reference, judgments or scores")
        exports = add_group(top, "export", "write out texts, scores, judgments or a ranking")
        self.add_commands(Commands(top, imports, exports))
        return parser

    def add_commands(self, commands: Commands) -> None:
        for topic in (files, results, metrics, comparing, judging, ranking, unattended, amending):
            topic.add_to(commands)

    def carry_out(self, arguments: Namespace) -> int | None:
        hub = Client(arguments.server, project=arguments.project, observer=Terminal())
        return arguments.handler(hub, arguments)

    def describe_crash(self) -> str:
        return traceback.format_exc()

    def main(self, command_line: Sequence[str] | None = None) -> int:
        try:
            arguments = self.parser().parse_args(command_line)
            if arguments.check:
                arguments.check(arguments)
            return self.carry_out(arguments) or 0
        except KeyboardInterrupt:
            return INTERRUPTED
        except BrokenPipeError:  # as in `evalhub export corpus x | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except ServerFault as fault:
            return _end(str(fault), CRASHED)
        except (EvalHubError, OSError) as error:
            return _end(str(error), BAD_INPUT)
        except UnicodeEncodeError as error:
            return _end(f"{error.object[:60]!a} is not valid text.", BAD_INPUT)
        except MemoryError:
            return _end("There is not enough memory for this.", BAD_INPUT)
        except Exception:  # left to Python, it would end with the status of a failed gate
            print(self.describe_crash(), file=sys.stderr)
            return _end("The command crashed. The fault is EvalHub's.", CRASHED)

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
                signal.signal(number, signal.default_int_handler)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a name's letters
        status = self.main()
        gc.freeze()  # spares a last full collection at exit
        sys.exit(status)


def _end(reason: str, status: int) -> int:
    print(f"evalhub: {reason}", file=sys.stderr)
    return status


def run() -> None:
    Program().run()
