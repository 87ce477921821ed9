"""Every command's arguments. A command's `handler` is a function in a module of `evalhub.cli`."""

from argparse import ArgumentParser

from evalhub.cli.arguments import (
    amending,
    data,
    judging,
    judgment_files,
    ranking,
    running,
    unattended,
)
from evalhub.cli.arguments.common import add_group


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="evalhub", description="Track and score machine translation.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    imports = add_group(commands, "import", "bring in a corpus, a reference, judgments or scores")
    exports = add_group(commands, "export", "write out texts, scores, judgments or a ranking")
    for topic in (data, amending, judging, judgment_files, ranking, unattended, running):
        topic.add_to(commands, imports, exports)
    return parser
