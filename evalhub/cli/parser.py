"""Every command's arguments. A command's `handler` is a function in a module beside this one."""

import argparse
import datetime
from argparse import ArgumentParser
from typing import Any

from evalhub.formats.hints import READ_FORMATS, SCORE_LEVELS, WRITE_FORMATS

SITE = "http://127.0.0.1:8000"
ROLES = ["owner", "manager", "viewer", "judge"]


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="evalhub", description="Track and score machine translation.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _serving(commands)
    _score(commands)
    imports = _group(commands, "import", "bring in a corpus, a reference, judgments or scores")
    _imports(imports)
    _submit(commands)
    _results(commands)
    _export(_group(commands, "export", "write out a corpus, translations, scores or judgments"))
    _judgments(commands, imports)
    _comparing(commands, imports)
    _campaigns(_group(commands, "campaign", "have people judge versions"))
    _users(_group(commands, "user", "add users, set their roles, make sign-in links"))
    _tokens(_group(commands, "token", "make and revoke API tokens"))
    return parser


def _group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="WHAT")


def _command(commands: Any, name: str, handler: str, summary: str, project: bool = True) -> Any:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=handler, needs_database=True)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    if project:
        parser.add_argument("--project", default="default", help="default: %(default)s")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 20_000:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 20000")
    return int(text)


def _serving(commands: Any) -> None:
    summaries = {
        "demo": "load a demo project and serve it",
        "serve": "run the site and its workers",
    }
    for name, summary in summaries.items():
        add = _command(commands, name, f"serving.{name}", summary, project=False).add_argument
        add("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        add("--workers", type=_count, default=2, help="jobs run at once (default: %(default)s)")


def _scoring_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-l", "--language-pair", dest="languages", default="", help="such as de-en")
    add("-tok", "--tokenize", dest="tokeniser", metavar="NAME", help="BLEU's tokeniser")
    add("-lc", "--lowercase", action="store_const", const=True, help="BLEU ignores case")
    add("--no-normalise", dest="normalise", action="store_const", const=False, help="skip NFC")
    add("--docs", metavar="FILE", help="one line a segment: document, or domain<TAB>document")
    add("--background", metavar="FILE", help="word frequencies for LTV")


def _reading_options(parser: ArgumentParser, preview: bool = True) -> None:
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


def _score(commands: Any) -> None:
    parser = _command(commands, "score", "score.score", "score files, with no database", False)
    parser.set_defaults(needs_database=False)
    add = parser.add_argument
    add("references", nargs="+", metavar="REF")
    add("-i", "--input", nargs="+", action="extend", metavar="HYP", help="default: standard input")
    add("-m", "--metrics", nargs="+", action="extend", metavar="METRIC", help="default: bleu chrf")
    _scoring_options(parser)
    _reading_options(parser, preview=False)
    add("--source", metavar="FILE", help="for the metric terms")
    add("--glossary", metavar="FILE", help="for the metric terms")
    add("-ci", "--confidence", action="store_true", help="add 95%% intervals")
    tests = parser.add_mutually_exclusive_group().add_argument
    tests(
        "-pbs", "--paired-bs", action="store_true", help="bootstrap each system against the first"
    )
    tests("-par", "--paired-ar", action="store_true", help="the same by approximate randomisation")
    add("-pbsn", "--paired-bs-n", type=_count, default=1000, metavar="N", help="default: 1000")
    add("-parn", "--paired-ar-n", type=_count, default=10_000, metavar="N", help="default: 10000")


def _imports(commands: Any) -> None:
    parser = _command(commands, "corpus", "data.import_corpus", "import a test corpus")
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
    _scoring_options(parser)
    _reading_options(parser)
    parser = _command(commands, "reference", "data.import_reference", "add or correct a reference")
    add = parser.add_argument
    add("corpus")
    add("file", help="with ids or sources, it needs only the segments that change")
    add("--name", default="", help="the reference to correct; otherwise another is added")
    _reading_options(parser)


def _submit(commands: Any) -> None:
    parser = _command(commands, "submit", "data.submit", "store and score a version")
    _reading_options(parser)
    add = parser.add_argument
    add("corpus")
    add("version", metavar="SYSTEM@VERSION")
    add("file", help="its translations; - is standard input")
    add("--glossary", metavar="FILE", help="the terms that this version uses")
    add("--note", default="", help="what changed")
    add("--date", type=datetime.date.fromisoformat, metavar="YYYY-MM-DD", help="default: today")
    add("--meta", action="append", default=[], metavar="KEY=VALUE", help="repeat for several")
    add("--human", action="store_true", help="mark the system as a human translation")


def _results(commands: Any) -> None:
    add = _command(commands, "results", "results.results", "show a leaderboard").add_argument
    add("corpus")
    add("-m", "--metric", help="what to rank by (default: chrf)")
    add("--domain", default="", help="score this domain alone")
    add("--newest", action="store_true", help="only each system's newest version")
    add = _command(commands, "rescore", "results.rescore", "score what is stale").add_argument
    add("corpus", nargs="?", help="default: every corpus of the project")


def _export(commands: Any) -> None:
    summaries = {
        "corpus": "write a corpus with its references and translations",
        "translations": "write one version's translations",
        "scores": "write every version's scores",
        "judgments": "write every judgment with its item",
    }
    for name, summary in summaries.items():
        add = _command(commands, name, f"exports.{name}", summary).add_argument
        add("corpus")
        add("-o", "--output", metavar="FILE", help="default: standard output")
        add("--format", choices=WRITE_FORMATS, help="default: by the file's name, or else jsonl")
        if name == "translations":
            add("version", metavar="SYSTEM@VERSION")
        if name == "scores":
            add("--level", choices=SCORE_LEVELS, default="corpus", help="default: %(default)s")


def _judgments(commands: Any, imports: Any) -> None:
    add = _command(commands, "judgments", "judging.judgments", "show what judges say").add_argument
    add("corpus")
    add("--campaign", help="default: all of the corpus's")
    parser = _command(imports, "judgments", "judging.import_judgments", "import judgments")
    add = parser.add_argument
    add("corpus")
    add("file", help="a table, an Appraise export or MQM TSV")
    add("--scale", default="", metavar="LOW-HIGH", help="default: the criterion's own")
    add("--criterion", default="", help="if the file names none")
    add("--first-segment", type=int, choices=[0, 1], help="what the file calls the first segment")
    _reading_options(parser, preview=False)


class _TableOption(argparse.Action):
    """With a table, `correlate` is another command, which needs no database."""

    def __call__(self, parser: Any, options: Any, value: Any, spelling: Any = None) -> None:
        vars(options).update(table=value, handler="correlations.of_table", needs_database=False)


def _comparing(commands: Any, imports: Any) -> None:
    add = _command(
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
    add = _command(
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
    parser = _command(
        imports, "scores", "comparing.import_scores", "import another metric's scores"
    )
    for name in ("corpus", "metric"):
        parser.add_argument(name)
    parser.add_argument("file", help="a table of system, segment and score")
    parser.add_argument("--lower-is-better", action="store_true")
    _reading_options(parser, preview=False)


def _campaigns(commands: Any) -> None:
    def command(name: str, handler: str, summary: str, **defaults: str) -> Any:
        parser = _command(commands, name, f"judging.{handler}", summary)
        parser.set_defaults(**defaults)
        parser.add_argument("corpus")
        parser.add_argument("name", help="the campaign's")
        parser.add_argument("--url", default=SITE, help="the site's address, for judges' links")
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
    add("--seed", type=int, default=1)
    add("--per-item", type=int, default=1, metavar="N", help="different judges (default: 1)")
    add(
        "--checks",
        type=int,
        default=10,
        metavar="PERCENT",
        help="repeats and controls (default: 10)",
    )
    add("--changed-only", action="store_true", help="only where two versions differ")
    add("--start", action="store_true", help="open it at once")
    command("show", "show", "show progress and judges' links")
    for name, state in {
        "start": "open",
        "pause": "paused",
        "resume": "open",
        "close": "closed",
    }.items():
        command(name, "set_state", f"make a campaign {state}", state=state)
    add = command("judge", "change_judge", "add, remove or exclude a judge")
    add("action", choices=["add", "remove", "restore", "exclude", "include", "new-link"])
    add("judge")
    add("--group", default="", help="of a new judge")


def _users(commands: Any) -> None:
    add = _command(commands, "add", "accounts.add_user", "add a user to a project").add_argument
    add("username")
    add("--role", choices=ROLES, default="viewer", help="default: %(default)s")
    add("--email", default="")
    add("--admin", action="store_true", help="an administrator has every role in every project")
    add("--password-stdin", action="store_true", help="otherwise a sign-in link is printed")
    add("--url", default=SITE, help="the site's address, for the link")
    add = _command(commands, "role", "accounts.set_role", "set a user's role").add_argument
    add("username")
    add("role", choices=ROLES)
    add = _command(commands, "link", "accounts.link", "print a sign-in link", False).add_argument
    add("username")
    add("--url", default=SITE, help="the site's address")


def _tokens(commands: Any) -> None:
    add = _command(commands, "add", "accounts.add_token", "print a new token", False).add_argument
    add("username")
    add("--name", default="command line", help="what will use it")
    add("--read-only", action="store_true")
    add = _command(commands, "list", "accounts.list_tokens", "list tokens", False).add_argument
    add("username")
    add = _command(commands, "revoke", "accounts.revoke_token", "end a token", False).add_argument
    add("id", type=int, help="as `evalhub token list` shows it")
