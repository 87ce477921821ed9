"""What the commands' arguments share."""

import argparse
from argparse import ArgumentParser
from typing import Any

from evalhub.cli.file_names import settle_export_format
from evalhub.formats.hints import READ_FORMATS, WRITE_FORMATS

MAY_BEGIN_AN_INSTALLATION = {
    "accounts.add_user",
    "accounts.invite",
    "backups.restore",
    "data.import_corpus",
    "ranking.add_model",
    "serving.demo",
    "serving.serve",
    "unattended.set_engine",
}
"""Every other command needs one that exists, so that a mistyped home is refused and not made."""


def add_group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="WHAT")


def add_command(commands: Any, name: str, handler: str, summary: str, project: bool = True) -> Any:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=handler, needs_database=True, migrate=True)
    parser.set_defaults(may_begin=handler in MAY_BEGIN_AN_INSTALLATION, check=None)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    if project:
        parser.add_argument("--project", default="default", help="default: %(default)s")
    return parser


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 20_000:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 20000")
    return int(text)


def scoring_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-l", "--language-pair", dest="languages", default="", help="such as de-en")
    add("-tok", "--tokenize", dest="tokeniser", metavar="NAME", help="BLEU's tokeniser")
    add("-lc", "--lowercase", action="store_const", const=True, help="BLEU ignores case")
    add("--no-normalise", dest="normalise", action="store_const", const=False, help="skip NFC")
    add("--docs", metavar="FILE", help="one line a segment: document, or domain<TAB>document")
    add("--background", metavar="FILE", help="word frequencies for LTV")


def reading_options(parser: ArgumentParser, preview: bool = True) -> None:
    add = parser.add_argument_group("for files that do not speak for themselves").add_argument
    add("--format", choices=READ_FORMATS)
    add("--encoding", help="such as cp1252")
    add("--sheet", help="of a workbook")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a table has one")
    add(
        "--column",
        dest="columns",
        action="append",
        default=[],
        metavar="ROLE=COLUMN",
        help="such as source=2 or reference=Final; repeat for several",
    )
    if preview:
        add("--preview", action="store_true", help="show the first rows, and store nothing")


def output_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--format", choices=WRITE_FORMATS, help="default: by the file's name, or else jsonl")
    parser.set_defaults(check=settle_export_format)
