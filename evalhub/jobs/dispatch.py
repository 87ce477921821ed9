"""Calls workers to jobs. A call names only a queue, so a lost or doubled one does no harm."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db.models import Min, QuerySet

from evalhub.core.locks import advisory_lock
from evalhub.jobs import pulses, runner
from evalhub.jobs.models import Job
from evalhub.jobs.queues import JOB_QUEUES, Queue, taken_by

_CALL_SECONDS = 10
_JOBS_TRIED = 200
logger = logging.getLogger(__name__)


def call(queue: Queue) -> None:
    from evalhub.jobs.broker import app  # commands that run their own jobs never load Celery

    try:
        app.send_task("work", [queue.name], queue=queue.name, expires=_CALL_SECONDS)
    except Exception as error:  # each broker has errors of its own
        logger.warning("The broker cannot be reached, so jobs wait for the next sweep: %s", error)


def sweep() -> None:
    """Call the queues: a call or a worker may have been lost, and the answer is a sign of life."""
    pulses.record(pulses.BEAT)
    in_demand = runner.queues_in_demand()
    for queue in JOB_QUEUES:
        if queue in in_demand or not queue.on_demand:
            call(queue)


def work(queue: Queue) -> None:
    """Run the first job that nobody holds, and then call for the next."""
    jobs = runner.due().filter(taken_by(queue))
    with pulses.answering(queue):
        ran = _run_within_share(queue, jobs) if queue.project_share else _run_first(queue, jobs)
    if ran:
        call(queue)


def _run_first(queue: Queue, jobs: QuerySet[Job]) -> bool:
    """A worker that finds a job calls another, so that one call sets all idle workers going."""
    candidates = jobs.values_list("pk", flat=True)[:_JOBS_TRIED]
    return any(runner.run(job_id, on_start=partial(call, queue)) for job_id in candidates)


def _run_within_share(queue: Queue, jobs: QuerySet[Job]) -> bool:
    longest_waiting = jobs.values("project").annotate(first=Min("pk")).order_by("first")
    for project in longest_waiting.values_list("project", flat=True):
        with _place_in_share(queue, project) as found:
            if found and _run_first(queue, jobs.filter(project=project)):
                return True
    return False


@contextmanager
def _place_in_share(queue: Queue, project: int) -> Iterator[bool]:
    for place in range(queue.project_share or 0):
        with advisory_lock(f"place {place} in {queue.name}", project, wait=False) as free:
            if free:
                yield True
                return
    yield False
