"""The commands that need EvalHub itself: those that score files, and the operator's."""

import argparse
from argparse import ArgumentParser
from typing import Any

from evalhub_client.cli.arguments import (
    Commands,
    Subcommands,
    add_bare_command,
    add_group,
    add_options,
    count,
)
from evalhub_client.cli.file_names import check_backup_name
from evalhub_client.operations import files

ROLES = ["owner", "manager", "viewer", "judge"]


def add_to(commands: Commands) -> None:
    top = commands.top
    _add_score(top)
    _add_table_options(top.choices["correlate"])
    _add_serving(top)
    _add_keeping(top)
    _add_language_models(add_group(top, "language-model", "register ARPA and KenLM files"))
    _add_users(add_group(top, "user", "add users, set their roles, make sign-in links"))
    _add_tokens(add_group(top, "token", "make and revoke API tokens"))


def _add(
    commands: Subcommands, name: str, handler: str, summary: str, *positionals: str
) -> ArgumentParser:
    parser = add_bare_command(commands, name, summary)
    parser.set_defaults(handler=handler)
    for positional in positionals:
        parser.add_argument(positional)
    return parser


def _add_score(commands: Subcommands) -> None:
    parser = _add(commands, "score", "score.score", "score files, with no database")
    parser.set_defaults(needs_database=False)
    add = parser.add_argument
    add("references", nargs="+", metavar="REF")
    summary = "default: standard input, where tabs separate systems"
    add("-i", "--input", nargs="+", action="extend", metavar="HYP", help=summary)
    add("-nr", "--num-refs", type=count, metavar="N", help="REF has N references between tabs")
    add("-m", "--metrics", nargs="+", action="extend", metavar="METRIC", help="default: bleu chrf")
    add_options(parser, [files.LANGUAGES, files.DOCS, *files.SCORING, *files.HINTS])
    add("--source", metavar="FILE", help="for a metric that reads it, such as terms")
    add("--glossary", metavar="FILE", help="for the metric terms")
    add("-ci", "--confidence", action="store_true", help="add 95%% intervals")
    add_test = parser.add_mutually_exclusive_group().add_argument
    add_test("-pbs", "--paired-bs", action="store_true", help="bootstrap each against the first")
    add_test("-par", "--paired-ar", action="store_true", help="the same by randomisation")
    add("-pbsn", "--paired-bs-n", type=count, default=1000, metavar="N", help="default: 1000")
    add("-parn", "--paired-ar-n", type=count, default=10_000, metavar="N", help="default: 10000")


class _TableOption(argparse.Action):
    """With a table, `correlate` is another command, which needs no database."""

    def __call__(self, parser: Any, options: Any, value: Any, spelling: Any = None) -> None:
        vars(options).update(table=value, handler="correlations.of_table", needs_database=False)


def _add_table_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    add("--table", action=_TableOption, metavar="FILE", help="a row for each system, instead")
    add("--human", **many, help="the table's human scores")
    add("--lower-is-better", **many, help="besides TER and MQM")


def _add_serving(commands: Subcommands) -> None:
    demo = _add(commands, "demo", "serving.demo", "load a demo project and serve it")
    serve = _add(commands, "serve", "serving.serve", "run the site and its workers")
    for parser in (demo, serve):
        add = parser.add_argument
        add("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        add("--workers", type=count, default=2, help="long jobs run at once (default: %(default)s)")
    parts = ["web", "worker", "beat"]
    serve.add_argument("--only", action="append", choices=parts, help="repeat for several")
    serve.add_argument("--queue", action="append", default=[], help="work only on these queues")
    samples = _add(commands, "samples", "samples.samples", "copy the demo's files out", "folder")
    samples.set_defaults(needs_database=False)
    _add(commands, "health", "serving.health", "exit 1 unless jobs are being run")


def _add_keeping(commands: Subcommands) -> None:
    backup = _add(commands, "backup", "backups.backup", "write all data to one file", "file")
    backup.set_defaults(check=check_backup_name)
    restore = _add(commands, "restore", "backups.restore", "fill an empty home from one", "file")
    restore.set_defaults(migrate=False)


def _add_language_models(commands: Subcommands) -> None:
    add = _add(
        commands, "add", "language_models.add", "store a copy of one", "name", "file"
    ).add_argument
    add("-l", "--language", required=True)
    add("--cased", action="store_true", help="it was made from text with capitals")
    _add(commands, "list", "language_models.show", "list them")


def _add_users(commands: Subcommands) -> None:
    adding = _add(commands, "add", "accounts.add_user", "add a user to a project", "username")
    adding.add_argument("--email", default="")
    adding.add_argument("--admin", action="store_true", help="with every role in every project")
    adding.add_argument("--password-stdin", action="store_true", help="or else a link is printed")
    inviting = _add(commands, "invite", "accounts.invite", "add someone by e-mail", "email")
    changing = _add(commands, "role", "accounts.set_role", "set a user's role", "username")
    changing.add_argument("role", choices=ROLES)
    linking = _add(commands, "link", "accounts.link", "print a sign-in link", "username")
    for parser in (adding, inviting):
        parser.add_argument("--role", choices=ROLES, default="viewer", help="default: %(default)s")
    for parser in (adding, inviting, changing):
        parser.add_argument("--project", default="default", help="default: %(default)s")
    for parser in (adding, linking):
        parser.add_argument("--url", help="the site's address, for the link")


def _add_tokens(commands: Subcommands) -> None:
    add = _add(commands, "add", "accounts.add_token", "print a new token", "username").add_argument
    add("--name", default="command line", help="what will use it")
    add("--read-only", action="store_true")
    _add(commands, "list", "accounts.list_tokens", "list tokens", "username")
    revoking = _add(commands, "revoke", "accounts.revoke_token", "end a token")
    revoking.add_argument("id", type=int, help="as `evalhub token list` shows it")
