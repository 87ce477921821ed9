"""The commands that score, store and export text."""

import datetime
from typing import Any

from evalhub.cli.arguments.common import (
    add_command,
    count,
    output_options,
    reading_options,
    scoring_options,
)
from evalhub.formats.hints import SCORE_LEVELS


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _score(commands)
    _imports(imports)
    _submit(commands)
    _results(commands)
    _export(exports)


def _score(commands: Any) -> None:
    parser = add_command(commands, "score", "score.score", "score files, with no database", False)
    parser.set_defaults(needs_database=False)
    add = parser.add_argument
    add("references", nargs="+", metavar="REF")
    add(
        "-i",
        "--input",
        nargs="+",
        action="extend",
        metavar="HYP",
        help="default: standard input, where tabs separate systems",
    )
    add("-nr", "--num-refs", type=count, metavar="N", help="REF has N references between tabs")
    add("-m", "--metrics", nargs="+", action="extend", metavar="METRIC", help="default: bleu chrf")
    scoring_options(parser)
    reading_options(parser, preview=False)
    add("--source", metavar="FILE", help="for the metric terms")
    add("--glossary", metavar="FILE", help="for the metric terms")
    add("-ci", "--confidence", action="store_true", help="add 95%% intervals")
    tests = parser.add_mutually_exclusive_group().add_argument
    tests(
        "-pbs", "--paired-bs", action="store_true", help="bootstrap each system against the first"
    )
    tests("-par", "--paired-ar", action="store_true", help="the same by approximate randomisation")
    add("-pbsn", "--paired-bs-n", type=count, default=1000, metavar="N", help="default: 1000")
    add("-parn", "--paired-ar-n", type=count, default=10_000, metavar="N", help="default: 10000")


def _imports(commands: Any) -> None:
    parser = add_command(commands, "corpus", "data.import_corpus", "import a test corpus")
    add = parser.add_argument
    add("name")
    add("file", nargs="?", help="the whole corpus, with any translations in it")
    add("--source", metavar="FILE", help="one segment a line")
    add(
        "--reference",
        dest="references",
        action="append",
        default=[],
        metavar="FILE",
        help="repeat for several",
    )
    scoring_options(parser)
    reading_options(parser)
    parser = add_command(
        commands, "reference", "data.import_reference", "add or correct a reference"
    )
    add = parser.add_argument
    add("corpus")
    add("file", help="with ids or sources, it needs only the segments that change")
    add("--name", default="", help="the reference to correct; otherwise another is added")
    reading_options(parser)


def _submit(commands: Any) -> None:
    parser = add_command(commands, "submit", "data.submit", "store and score a version")
    reading_options(parser)
    add = parser.add_argument
    add("corpus")
    add("version", metavar="SYSTEM@VERSION")
    add("file", help="its translations; - is standard input")
    add("--glossary", metavar="FILE", help="the terms that this version uses")
    add("--note", default="", help="what changed")
    add(
        "--date",
        type=datetime.date.fromisoformat,
        metavar="YYYY-MM-DD",
        help="places the version; otherwise its label does",
    )
    add("--meta", action="append", default=[], metavar="KEY=VALUE", help="repeat for several")
    add("--human", action="store_true", help="the new system is a human translation")


def _results(commands: Any) -> None:
    add = add_command(commands, "results", "results.results", "show a leaderboard").add_argument
    add("corpus")
    add("-m", "--metric", help="what to rank by (default: chrf)")
    add("--domain", default="", help="score this domain alone")
    add("--newest", action="store_true", help="only each system's newest version")
    add = add_command(commands, "rescore", "results.rescore", "score what is stale").add_argument
    add("corpus", nargs="?", help="default: every corpus of the project")


def _export(commands: Any) -> None:
    summaries = {
        "corpus": "write a corpus with its references and translations",
        "translations": "write one version's translations",
        "scores": "write every version's scores",
        "judgments": "write every judgment with its item",
    }
    for name, summary in summaries.items():
        parser = add_command(commands, name, f"exports.{name}", summary)
        add = parser.add_argument
        add("corpus")
        output_options(parser)
        if name == "translations":
            add("version", metavar="SYSTEM@VERSION")
        if name == "scores":
            add("--level", choices=SCORE_LEVELS, default="corpus", help="default: %(default)s")
        if name == "judgments":
            add("--campaign", metavar="NAME", help="only this campaign's")
