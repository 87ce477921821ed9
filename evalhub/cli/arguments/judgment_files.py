"""The command that imports judgments, and what `import scores` shares with it."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from evalhub.cli.arguments.common import add_command, reading_options
from evalhub.formats.hints import NUMBERINGS


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    parser = add_command(
        imports, "judgments", "judgment_files.import_judgments", "import judgments"
    )
    add = parser.add_argument
    add("corpus")
    add("file", help="a table, EvalHub's own export, an Appraise export or MQM TSV")
    add("--scale", default="", metavar="LOW-HIGH", help="default: the criterion's own")
    add("--criterion", default="", help="if the file names none, or to name it otherwise")
    placing_options(parser)
    add(
        "--whole-corpus",
        action=BooleanOptionalAction,
        help="whether the campaigns in an export of version 0.1 sampled all of the corpus",
    )
    reading_options(parser)


def placing_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--version",
        dest="versions",
        action="append",
        default=[],
        metavar="SYSTEM@VERSION",
        help="what the system's bare name means, or a file with no systems; repeat for several",
    )
    add(
        "--numbering",
        choices=NUMBERINGS,
        default="",
        help="segments count through the corpus or within each document, or are the corpus's ids",
    )
    add("--first-segment", type=int, choices=[0, 1], help="what the file calls the first segment")
