"""The command that imports judgments."""

from typing import Any

from evalhub.cli.arguments.common import add_command, reading_options


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    parser = add_command(
        imports, "judgments", "judgment_files.import_judgments", "import judgments"
    )
    add = parser.add_argument
    add("corpus")
    add("file", help="a table, an Appraise export or MQM TSV")
    add("--scale", default="", metavar="LOW-HIGH", help="default: the criterion's own")
    add("--criterion", default="", help="if the file names none")
    add("--first-segment", type=int, choices=[0, 1], help="what the file calls the first segment")
    reading_options(parser, preview=False)
