"""The commands that run an installation."""

from typing import Any

from evalhub.cli.arguments.common import add_command, add_group, count
from evalhub.cli.file_names import check_backup_name

ROLES = ["owner", "manager", "viewer", "judge"]
JOB_STATES = ["queued", "running", "done", "failed", "crashed", "cancelled"]


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _serving(commands)
    _keeping(commands)
    _jobs(add_group(commands, "job", "list jobs, cancel them and try them again"))
    _users(add_group(commands, "user", "add users, set their roles, make sign-in links"))
    _tokens(add_group(commands, "token", "make and revoke API tokens"))


def _serving(commands: Any) -> None:
    summaries = {
        "demo": "load a demo project and serve it",
        "serve": "run the site and its workers",
    }
    for name, summary in summaries.items():
        add = add_command(commands, name, f"serving.{name}", summary, project=False).add_argument
        add("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        add("--workers", type=count, default=2, help="long jobs run at once (default: %(default)s)")
        if name == "serve":
            add(
                "--only",
                action="append",
                choices=["web", "worker", "beat"],
                help="repeat for several",
            )
            add("--queue", action="append", default=[], help="work only on these; repeatable")
    samples = add_command(
        commands, "samples", "samples.samples", "copy the demo's files out", False
    )
    samples.add_argument("folder", help="a new one")
    samples.set_defaults(needs_database=False)
    add_command(commands, "health", "serving.health", "exit 1 unless jobs are being run", False)


def _keeping(commands: Any) -> None:
    backup = add_command(commands, "backup", "backups.backup", "write all data to one file", False)
    backup.add_argument("file")
    backup.set_defaults(check=check_backup_name)
    restore = add_command(
        commands, "restore", "backups.restore", "fill an empty home from one", False
    )
    restore.add_argument("file")
    restore.set_defaults(migrate=False)


def _jobs(commands: Any) -> None:
    def command(name: str, handler: str, summary: str) -> Any:
        parser = add_command(commands, name, f"jobs.{handler}", summary, project=False)
        parser.add_argument("--project", help="default: every project")
        return parser.add_argument

    add = command("list", "list_jobs", "list unfinished jobs, then the latest others")
    add("--state", choices=JOB_STATES)
    add("--last", type=count, default=20, metavar="N", help="how many others (default: 20)")
    for name, summary in {
        "cancel": "end a queued or running job",
        "retry": "run a failed or cancelled job again",
    }.items():
        command(name, name, summary)("id", type=int, help="as `evalhub job list` shows it")


def _users(commands: Any) -> None:
    add = add_command(commands, "add", "accounts.add_user", "add a user to a project").add_argument
    add("username")
    add("--role", choices=ROLES, default="viewer", help="default: %(default)s")
    add("--email", default="")
    add("--admin", action="store_true", help="an administrator has every role in every project")
    add("--password-stdin", action="store_true", help="otherwise a sign-in link is printed")
    add("--url", help="the site's address, for the link")
    add = add_command(commands, "invite", "accounts.invite", "add someone by e-mail").add_argument
    add("email")
    add("--role", choices=ROLES, default="viewer", help="default: %(default)s")
    add = add_command(commands, "role", "accounts.set_role", "set a user's role").add_argument
    add("username")
    add("role", choices=ROLES)
    add = add_command(commands, "link", "accounts.link", "print a sign-in link", False).add_argument
    add("username")
    add("--url", help="the site's address")


def _tokens(commands: Any) -> None:
    add = add_command(
        commands, "add", "accounts.add_token", "print a new token", False
    ).add_argument
    add("username")
    add("--name", default="command line", help="what will use it")
    add("--read-only", action="store_true")
    add = add_command(commands, "list", "accounts.list_tokens", "list tokens", False).add_argument
    add("username")
    add = add_command(
        commands, "revoke", "accounts.revoke_token", "end a token", False
    ).add_argument
    add("id", type=int, help="as `evalhub token list` shows it")
