"""Parses the command line, runs the command, and turns its outcome into an exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from evalhub.cli.arguments import build_parser
from evalhub.tuning import tune_process

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    # Imported late, like the commands themselves, so that --help answers at once.
    from scoring import InputError

    try:
        with ExitStack() as stack:
            if options.needs_database:
                from evalhub.embedded.startup import application

                stack.enter_context(application(options.migrate))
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
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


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
