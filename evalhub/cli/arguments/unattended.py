"""The commands for engines, schedules and reports."""

from typing import Any

from evalhub.cli.arguments.common import add_command, add_group, count


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _engines(add_group(commands, "engine", "connect systems to MT engines"))
    summary = "have an engine translate a corpus"
    add = add_command(commands, "translate", "unattended.translate", summary).add_argument
    add("corpus")
    add("system", help="whose engine")
    add("--back", metavar="SYSTEM@VERSION", help="translate this version back, for rankers")
    add("--afresh", action="store_true", help="discard what an unfinished run has kept")
    add("--accept-faults", action="store_true", help="store it even with many gaps or repeats")
    schedules = add_group(commands, "schedule", "run a schedule")
    add_command(schedules, "run", "unattended.run_schedule", "run one now").add_argument("name")
    add = add_command(commands, "report", "reports.report", "make and store a report").add_argument
    add("corpora", nargs="*", metavar="CORPUS", help="default: the whole project")
    add("-o", "--output", metavar="FILE", help="default: Markdown on standard output")
    add("--format", choices=["html", "xlsx", "md", "tex"], help="default: by the file's name")
    add("--send", action="store_true", help="to the project's recipients")


def _engines(commands: Any) -> None:
    add = add_command(commands, "set", "unattended.set_engine", "add or change one").add_argument
    add("system")
    add("--kind", choices=["command", "apy", "libretranslate", "deepl", "openai"])
    add("--command", metavar="NAME", help="from the server's configuration")
    add("--url")
    add("--model", help="of an OpenAI-compatible engine")
    add("--prompt", help="its instruction, with {source} and {target}")
    add("--language-codes", metavar="TAG=CODE,...", help="for varieties it lacks, as in de-AT=de")
    add("--requests-per-minute", type=count, metavar="N")
    add("--key-stdin", action="store_true", help="read its key from standard input")
    add_command(commands, "list", "unattended.list_engines", "list them")
    summary = "translate a corpus's first segments, and store nothing"
    add = add_command(commands, "test", "unattended.test_engine", summary).add_argument
    add("system", help="whose engine")
    add("corpus", nargs="?", help="needed if there are several")
