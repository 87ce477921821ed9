"""`evalhub engine`, `translate` and `schedule`."""

import sys
import time
from argparse import Namespace

from evalhub.accounts.services import ensure_project
from evalhub.accounts.validation import named
from evalhub.cli.output import GATE_FAILED, present, say, table
from evalhub.cli.work import find_corpus, find_project, finish, running_jobs
from evalhub.engines import services as engines
from evalhub.engines.models import Engine
from evalhub.jobs.models import Job
from evalhub.reports import alerts
from evalhub.schedules import services as schedules
from evalhub.systems.services import find_submission


def set_engine(options: Namespace) -> None:
    given = {
        name: value for name in engines.SETTINGS if (value := getattr(options, name)) is not None
    }
    key = sys.stdin.readline() if options.key_stdin else ""
    engines.set_engine(ensure_project(options.project), options.system, key, **given)
    list_engines(options)


def list_engines(options: Namespace) -> None:
    found = [
        {
            "system": str(one),
            "kind": one.kind,
            "where": one.command or one.url,
            "has_key": bool(one.sealed_key),
        }
        for one in Engine.objects.filter(system__project=find_project(options))
    ]
    rows = [list(one.values()) for one in found]
    present(
        options,
        {"engines": found},
        table(["System", "Kind", "Command or address", "Has a key"], rows),
    )


def translate(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    back_from = find_submission(corpus, options.back) if options.back else None
    with running_jobs():
        job = engines.translate(
            engines.find_engine(corpus.project, options.system), corpus, back_from
        )
    version = (back_from or find_submission(corpus, options.system)).version
    present(options, {"version": str(version), "outcome": job.reason}, str(version))


def run_schedule(options: Namespace) -> int:
    schedule = named(find_project(options).schedules.all(), options.name)
    with running_jobs(strict=False):
        run = schedules.run_now(schedule)
    while not run.finished:
        with running_jobs(strict=False):
            finish(list(schedules.jobs_of(run).filter(state__in=Job.UNFINISHED)), strict=False)
            alerts.look_around()
            run = schedules.advance(run)
        time.sleep(0.05)
    say(*run.problems)
    present(options, {"state": run.state, "problems": run.problems}, f"{schedule}: {run.state}.")
    return GATE_FAILED if run.problems else 0
