"""The commands that put a mistake right."""

import argparse
import datetime
from argparse import ArgumentParser
from typing import Any

from evalhub.cli.arguments.common import add_command, add_group

_DELETABLE = {
    "corpus": ("a corpus, with its translations and scores", ["corpus"]),
    "system": ("a system, with all its versions", ["system"]),
    "version": ("a version, on every corpus", ["version"]),
    "submission": ("a version's translations of one corpus", ["corpus", "version"]),
    "reference": ("one of a corpus's references", ["corpus", "reference"]),
    "metric": ("an imported metric, with its scores", ["corpus", "metric"]),
    "campaign": ("a campaign, with its judgments", ["corpus", "campaign"]),
    "import": ("one import of judgments, by its number or its file's name", ["corpus", "entry"]),
}


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _edits(add_group(commands, "edit", "rename or correct a corpus, system, version or metric"))
    deletions = add_group(commands, "delete", "delete something, after a list of what goes with it")
    for what, (summary, names) in _DELETABLE.items():
        parser = add_command(deletions, what, "amending.delete", f"delete {summary}")
        parser.set_defaults(what=what)
        for name in names:
            parser.add_argument(name)
        parser.add_argument("--yes", action="store_true", help="do not ask")


def direction_options(parser: ArgumentParser, required: bool = False) -> None:
    add = parser.add_mutually_exclusive_group(required=required).add_argument
    add("--lower-is-better", action="store_const", const=True, help="as for MetricX")
    add("--higher-is-better", dest="lower_is_better", action="store_const", const=False)


def _edits(commands: Any) -> None:
    add = add_command(
        commands, "corpus", "amending.edit_corpus", "rename or correct one"
    ).add_argument
    add("corpus")
    add("--name", help="its new name")
    add("-l", "--language-pair", dest="languages", help="such as de-en")
    add("--description")
    add("--glossary-of", metavar="SYSTEM@VERSION", help="hold all versions to it, for Terms")
    add("--exclude", default="", metavar="SEGMENTS", help="keep out of scores, such as 1,5-7")
    add("--include", default="", metavar="SEGMENTS", help="score them again")

    add = add_command(
        commands, "system", "amending.edit_system", "rename or correct one"
    ).add_argument
    add("system")
    add("--name", help="its new name")
    add("--description")
    add("--human", dest="is_human", action=argparse.BooleanOptionalAction)

    parser = add_command(
        commands, "version", "amending.edit_version", "rename, correct or move one"
    )
    add = parser.add_argument
    add("version", metavar="SYSTEM@VERSION")
    add("--label", help="its new label")
    add("--date", type=datetime.date.fromisoformat, metavar="YYYY-MM-DD")
    add("--note")
    add("--meta", action="append", default=[], metavar="KEY=VALUE", help="repeat for several")
    place = parser.add_mutually_exclusive_group().add_argument
    place("--after", metavar="LABEL", help="move it to just after that version")
    place("--first", action="store_true", help="move it to the start")

    parser = add_command(commands, "metric", "amending.edit_metric", "turn an imported one round")
    parser.add_argument("corpus")
    parser.add_argument("metric")
    direction_options(parser, required=True)
