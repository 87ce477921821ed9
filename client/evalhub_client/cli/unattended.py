"""`evalhub engine`, `translate`, `schedule` and `job`."""

import sys
from argparse import Namespace

from evalhub_client.api import Record
from evalhub_client.cli.arguments import Commands, add_command, add_group, count, values_of
from evalhub_client.cli.output import GATE_FAILED, present, present_rows, say, table
from evalhub_client.client import Client
from evalhub_client.operations.engines import RUN, SETTINGS

JOB_STATES = ["queued", "running", "done", "failed", "crashed", "cancelled"]


def add_to(commands: Commands) -> None:
    group = add_group(commands.top, "engine", "connect systems to MT engines")
    parser = add_command(group, "set", set_engine, "add or change one", "system", options=SETTINGS)
    parser.add_argument("--key-stdin", action="store_true", help="read its key from standard input")
    add_command(group, "list", list_engines, "list them")
    summary = "translate a corpus's first segments, and store nothing"
    parser = add_command(group, "test", try_engine, summary, "system")
    parser.add_argument("corpus", nargs="?", help="needed if there are several")

    summary = "have a system's engine translate a corpus"
    parser = add_command(
        commands.top, "translate", translate, summary, "corpus", "system", options=RUN
    )
    parser.add_argument("--back", metavar="SYSTEM@VERSION", help="translate it back, for rankers")
    group = add_group(commands.top, "schedule", "run a schedule")
    add_command(group, "run", run_schedule, "run one now", "name")
    _add_jobs(commands)


def _add_jobs(commands: Commands) -> None:
    group = add_group(commands.top, "job", "list jobs, cancel them and try them again")
    parser = add_command(group, "list", list_jobs, "list unfinished jobs, then the latest others")
    parser.add_argument("--state", choices=JOB_STATES)
    parser.add_argument("--last", type=count, default=20, metavar="N", help="others (default: 20)")
    for parser in (
        add_command(group, "cancel", cancel_job, "end a queued or running job"),
        add_command(group, "retry", retry_job, "run a failed or cancelled job again"),
    ):
        parser.add_argument("id", type=int, help="as `evalhub job list` shows it")
    for parser in group.choices.values():
        parser.set_defaults(spans_projects=True)


def set_engine(hub: Client, arguments: Namespace) -> None:
    key = sys.stdin.readline() if arguments.key_stdin else ""
    hub.set_engine(arguments.system, key, **values_of(arguments))
    list_engines(hub, arguments)


def list_engines(hub: Client, arguments: Namespace) -> None:
    rows = [
        {
            "system": one["system"],
            "kind": one["kind"],
            "where": one["command"] or one["url"],
            "has_key": one["has_key"],
        }
        for one in hub.engines()
    ]
    headings = {
        "system": "System",
        "kind": "Kind",
        "where": "Command or address",
        "has_key": "Has a key",
    }
    present_rows(arguments, "engines", rows, headings)


def try_engine(hub: Client, arguments: Namespace) -> None:
    outcome = hub.test_engine(arguments.system, arguments.corpus)
    present(arguments, {"outcome": outcome}, outcome)


def translate(hub: Client, arguments: Namespace) -> None:
    found = hub.translate(
        arguments.corpus, arguments.system, arguments.back, **values_of(arguments)
    )
    present(arguments, found, found["version"])


def run_schedule(hub: Client, arguments: Namespace) -> int:
    run = hub.run_schedule(arguments.name)
    say(*run["problems"])
    outcome = {"state": run["state"], "problems": run["problems"]}
    present(arguments, outcome, f"{arguments.name}: {run['state']}.")
    return GATE_FAILED if run["problems"] else 0


def list_jobs(hub: Client, arguments: Namespace) -> None:
    jobs = list(map(_summary, hub.jobs(arguments.state, arguments.last)))
    rows = [
        [
            job["id"],
            job["project"],
            job["title"],
            job["state"],
            f"{job['progress']:.0%}",
            job["reason"],
        ]
        for job in jobs
    ]
    headings = ["Id", "Project", "Job", "State", "Progress", "Reason"]
    present(arguments, {"jobs": jobs}, lambda: table(headings, rows))


def cancel_job(hub: Client, arguments: Namespace) -> None:
    job = hub.cancel_job(arguments.id)
    present(arguments, _summary(job), f"Cancelled job {job['id']}: {job['title']}.")


def retry_job(hub: Client, arguments: Namespace) -> None:
    job = hub.retry_job(arguments.id)
    present(arguments, _summary(job), f"Job {job['id']} is {job['state']}: {job['title']}.")


def _summary(job: Record) -> Record:
    fields = ("id", "kind", "title", "state", "progress", "reason", "asked_by", "created")
    return {name: job[name] for name in fields} | {"project": job["project_name"]}
