"""The commands that compare versions and have them judged."""

import argparse
from typing import Any

from evalhub.cli.arguments.amending import direction_options
from evalhub.cli.arguments.common import (
    add_command,
    add_group,
    reading_options,
)
from evalhub.cli.arguments.judgment_files import placing_options


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _judgments(commands)
    _comparing(commands, imports)
    _campaigns(add_group(commands, "campaign", "have people judge versions"))


def _judgments(commands: Any) -> None:
    add = add_command(
        commands, "judgments", "judging.judgments", "show what judges say"
    ).add_argument
    add("corpus")
    add("--campaign", help="default: all of the corpus's")


class _TableOption(argparse.Action):
    """With a table, `correlate` is another command, which needs no database."""

    def __call__(self, parser: Any, options: Any, value: Any, spelling: Any = None) -> None:
        vars(options).update(table=value, handler="correlations.of_table", needs_database=False)


def _comparing(commands: Any, imports: Any) -> None:
    add = add_command(
        commands, "compare", "comparing.compare", "say what a version changed"
    ).add_argument
    for name in ("corpus", "old", "new"):
        add(name)
    add("-m", "--metric", default="", help="for the verdict and breakdowns (default: chrf)")
    add(
        "--fail-if-worse",
        nargs="?",
        const="",
        action="append",
        default=[],
        metavar="METRIC",
        help="exit 1 on a significant drop; repeat for several",
    )
    add = add_command(
        commands, "correlate", "comparing.correlate", "hold metrics against judges"
    ).add_argument
    add("corpus", nargs="?")
    add("--table", action=_TableOption, metavar="FILE", help="a row for each system, instead")
    add("--human", action="append", default=[], metavar="COLUMN", help="the table's human scores")
    add(
        "--lower-is-better",
        action="append",
        default=[],
        metavar="COLUMN",
        help="besides TER and MQM",
    )
    parser = add_command(
        imports, "scores", "comparing.import_scores", "import another metric's scores"
    )
    for name in ("corpus", "metric"):
        parser.add_argument(name)
    parser.add_argument("file", help="a table of system, segment and score")
    direction_options(parser)
    placing_options(parser)
    reading_options(parser, preview=False)


def _campaigns(commands: Any) -> None:
    def command(name: str, handler: str, summary: str, **defaults: str) -> Any:
        parser = add_command(commands, name, f"judging.{handler}", summary)
        parser.set_defaults(**defaults)
        parser.add_argument("corpus")
        parser.add_argument("name", help="the campaign's")
        parser.add_argument("--url", help="the site's address, for judges' links")
        return parser.add_argument

    add = command("create", "create", "draft a campaign and show its effort")
    many: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--criterion",
        dest="criteria",
        **many,
        help="a protocol's name, or JSON; repeat for several",
    )
    add("--version", dest="versions", **many, metavar="SYSTEM@VERSION", help="default: all")
    add("--judge", dest="judges", **many, metavar="NAME[:GROUP]")
    add("--sample", type=int, metavar="SEGMENTS", help="default: all")
    add("--seed", type=int, help="default: what earlier campaigns asked about comes last")
    add("--per-item", type=int, default=1, metavar="N", help="different judges (default: 1)")
    add(
        "--checks",
        type=int,
        default=10,
        metavar="PERCENT",
        help="repeats and controls (default: 10)",
    )
    add("--changed-only", action="store_true", help="only where two versions differ")
    add(
        "--first-come",
        dest="equal_shares",
        action="store_false",
        help="let anyone take any item (default: equal shares)",
    )
    add("--open-link", action="store_true", help="make a link at which anybody can join")
    add("--start", action="store_true", help="open it at once")
    command("show", "show", "show progress and judges' links")
    for name, state in {
        "start": "open",
        "pause": "paused",
        "resume": "open",
        "close": "closed",
    }.items():
        command(name, "set_state", f"make a campaign {state}", state=state)
    add = command("link", "set_open_link", "make, turn off or renew the open link")
    add("action", choices=["on", "off", "renew"])
    add = command("shares", "set_shares", "deal equal shares, or let anyone take any item")
    add("shares", choices=["equal", "first-come"])
    add = command("judge", "change_judge", "add, remove or exclude a judge")
    add("action", choices=["add", "remove", "restore", "exclude", "include", "new-link"])
    add("judge")
    add("--group", default="", help="of a new judge")
