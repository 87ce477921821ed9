"""Parses the command line, runs the command, and turns its outcome into an exit status."""

import gc
import io
import os
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from evalhub.cli.arguments import build_parser
from evalhub.cli.errors import JobCrashed
from evalhub.logs import without_secrets
from evalhub.tuning import tune_process

BAD_INPUT = 2
CRASHED = 3
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _outcome(build_parser().parse_args(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except JobCrashed as crash:
        print(f"evalhub: {crash}", file=sys.stderr)
        return CRASHED
    except Exception:  # left to Python, it would end with the status of a failed gate
        print(without_secrets(traceback.format_exc()), file=sys.stderr)
        print("evalhub: The command crashed. The fault is EvalHub's.", file=sys.stderr)
        return CRASHED


def _outcome(options: Namespace) -> int:
    # Imported late, like the commands themselves, so that --help answers at once.
    from scoring import InputError

    try:
        if options.check:
            options.check(options)
        with _installation(options) if options.needs_database else nullcontext():
            module, function = options.handler.split(".")
            return getattr(import_module(f"evalhub.cli.{module}"), function)(options) or 0
    except BrokenPipeError:  # as in `evalhub export corpus x | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"evalhub: {error}", file=sys.stderr)
        return BAD_INPUT
    except UnicodeEncodeError as error:
        print(
            f"evalhub: {error.object[:60]!a} is not valid text.",
            file=sys.stderr,
        )
        return BAD_INPUT
    except MemoryError:
        print("evalhub: There is not enough memory for this.", file=sys.stderr)
        return BAD_INPUT
    return 0


@contextmanager
def _installation(options: Namespace) -> Iterator[None]:
    from evalhub.embedded.startup import application
    from evalhub.home import has_no_database, scratch_home

    is_preview = getattr(options, "preview", False)
    if is_preview and options.may_begin and has_no_database():
        with scratch_home(), application():
            yield
    else:
        with application(options.migrate, options.may_begin and not is_preview):
            yield


def run() -> None:
    tune_process()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a name's letters
    status = main()
    gc.freeze()  # spares a last full collection at exit
    sys.exit(status)
