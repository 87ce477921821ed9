"""Commands' arguments, from the options that their operations declare."""

import argparse
import datetime
import json
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evalhub_client.cli.file_names import settle_export_format
from evalhub_client.operations.files import HINTS, WRITE_FORMATS
from evalhub_client.options import Operation, Option, as_pairs

Subcommands = Any  # argparse does not make its type public


@dataclass
class Commands:
    """Where a topic adds its own."""

    top: Subcommands
    imports: Subcommands
    exports: Subcommands


def add_group(commands: Subcommands, name: str, summary: str) -> Subcommands:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="WHAT")


def add_bare_command(commands: Subcommands, name: str, summary: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    return parser


def add_command(
    commands: Subcommands,
    name: str,
    handler: Callable[..., int | None],
    summary: str,
    *positionals: str,
    options: Operation = (),
) -> ArgumentParser:
    """The `handler` is given a client and the arguments."""
    parser = add_bare_command(commands, name, summary)
    parser.set_defaults(handler=handler, operation=options)
    parser.add_argument("--project", help="default: the one named default")
    add_server_option(parser)
    for positional in positionals:
        parser.add_argument(positional)
    add_options(parser, options)
    return parser


def add_server_option(parser: ArgumentParser) -> None:
    summary = "a team's server, with EVALHUB_TOKEN (default: EVALHUB_SERVER)"
    parser.add_argument("--server", metavar="URL", default=SUPPRESS, help=summary)


def add_options(parser: ArgumentParser, operation: Operation) -> None:
    about_files = None
    for option in operation:
        if option in HINTS:
            title = "for files that do not speak for themselves"
            about_files = about_files or parser.add_argument_group(title)
            _add_option(about_files, option)
        else:
            _add_option(parser, option)


def _add_option(parser: Any, option: Option) -> None:
    """One that is not given is None, and so is left to the server."""
    flags = option.flags or [f"--{option.name.replace('_', '-')}"]
    if option.kind == "flag":
        _add_flag(parser, option, list(flags))
        return
    settings: dict[str, Any] = {"type": _PARSERS.get(option.kind, str), "help": _help(option)}
    if option.choices:
        settings["choices"] = option.choices
    else:
        settings["metavar"] = option.metavar or _METAVARS.get(option.kind)
    if option.positional:
        settings["metavar"] = option.metavar or None
        parser.add_argument(option.name, nargs=None if option.required else "?", **settings)
        return
    action = "append" if option.many or option.kind == "pairs" else "store"
    parser.add_argument(
        *flags, dest=option.name, action=action, required=option.required, **settings
    )


def _add_flag(parser: Any, option: Option, flags: list[str]) -> None:
    either = parser.add_mutually_exclusive_group()
    settings = {"dest": option.name, "action": "store_const"}
    offers_on = bool(option.flags or not option.off_flag)
    if offers_on:
        either.add_argument(*flags, const=True, help=_help(option), **settings)
    if option.off_flag:
        summary = None if offers_on else f"Turns this off: {_help(option)}"
        either.add_argument(option.off_flag, const=False, help=summary, **settings)


def _help(option: Option) -> str:
    parts = [option.help]
    if option.label and (option.kind == "flag" or not option.help):
        parts.insert(0, f"{option.label}.")
    if option.default is not None and option.kind != "flag":
        default = ", ".join(option.default) if option.many else option.default
        parts.append(f"By default {default}.")
    if option.many or option.kind == "pairs":
        parts.append("Repeat for several.")
    return " ".join(filter(None, parts)).replace("%", "%%")


def values_of(arguments: Namespace, operation: Operation | None = None) -> dict[str, Any]:
    """Of the command's own operation, or of another that it has the options of."""
    values = {}
    for option in arguments.operation if operation is None else operation:
        value = getattr(arguments, option.name)
        values[option.name] = as_pairs(value) if value and option.kind == "pairs" else value
    return values


def add_preview_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--preview", action="store_true", help="show the first rows, and store nothing"
    )


def add_output_options(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")
    summary = "default: by the file's name, or else jsonl"
    parser.add_argument("--format", choices=WRITE_FORMATS, help=summary)
    parser.set_defaults(check=settle_export_format, what=what)


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 20_000:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 20000")
    return int(text)


def percent(text: str) -> float:
    return float(text.removesuffix("%"))


def _name_or_json(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("{") else text
    except ValueError as error:
        raise ArgumentTypeError(f"it is not valid JSON: {error}") from error


_PARSERS: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "number": float,
    "percent": percent,
    "date": datetime.date.fromisoformat,
    "json": _name_or_json,
}
_METAVARS = {
    "file": "FILE",
    "integer": "N",
    "percent": "PERCENT",
    "date": "YYYY-MM-DD",
    "pairs": "KEY=VALUE",
}
