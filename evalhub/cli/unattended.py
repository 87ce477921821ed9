"""`evalhub engine`, `translate` and `schedule`."""

import sys
import time
from argparse import Namespace
from contextlib import suppress

from evalhub.cli.output import GATE_FAILED, present, say, table
from evalhub.cli.progress import bar
from evalhub.cli.work import find_corpus, find_or_make_project, find_project, finish, running_jobs
from evalhub.core.validation import named
from evalhub.engines import services as engines
from evalhub.engines.models import Engine
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.reports import alerts
from evalhub.schedules import services as schedules
from evalhub.systems.services import find_submission
from scoring import InputError


def set_engine(options: Namespace) -> None:
    given = {
        name: value for name in engines.SETTINGS if (value := getattr(options, name)) is not None
    }
    key = sys.stdin.readline() if options.key_stdin else ""
    engines.set_engine(find_or_make_project(options), options.system, key, **given)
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


def test_engine(options: Namespace) -> None:
    engine = engines.find_engine(find_project(options), options.system)
    corpus = find_corpus(options, options.corpus) if options.corpus else None
    with jobs.kept_here():
        job = engines.try_out(engine, corpus)
        _follow(job)
    present(options, {"outcome": job.reason}, job.reason)


def translate(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    back_from = find_submission(corpus, options.back) if options.back else None
    engine = engines.find_engine(corpus.project, options.system)
    with running_jobs():
        job = engines.translate(
            engine, corpus, back_from, afresh=options.afresh, accept_faults=options.accept_faults
        )
        _follow(job)
    version = (back_from or find_submission(corpus, options.system)).version
    present(options, {"version": str(version), "outcome": job.reason}, str(version))


def _follow(job: Job) -> None:
    """Run an engine's job to a good end, and say each failed try on the way."""
    said = ""
    with bar(job.title) as show:

        def show_with_news(share: float) -> None:
            nonlocal said
            show(share)
            running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
            news = running.values_list("reason", flat=True).first() or ""
            if news and news != said:
                say(news)
            said = news

        try:
            jobs.finish(job, show_with_news)
        except KeyboardInterrupt:  # or a worker would take the run up, and go on paying
            with suppress(InputError):  # it has just ended
                jobs.cancel(job)
            raise
    if job.state != Job.State.DONE:
        raise InputError(f"{job.title}: {job.reason}")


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
