import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.jobs import runner
from evalhub.jobs.locks import held
from evalhub.jobs.models import Job
from scoring import InputError

logger = logging.getLogger(__name__)
_kept: ContextVar[list[Job] | None] = ContextVar("kept_jobs", default=None)


def enqueue(project: Project, kind: str, title: str, **arguments: Any) -> Job:
    """Queue the work, unless the same work is already waiting."""
    same = {"project": project, "kind": kind, "arguments": arguments, "state": Job.State.QUEUED}
    # The row lock keeps a worker from starting the waiting job before our changes are committed.
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(**same).first()
        job = job or Job.objects.create(title=title, **same)
    if (kept := _kept.get()) is not None:
        kept.append(job)
    else:
        transaction.on_commit(lambda: _send(job.pk))
    return job


def retry(job: Job) -> Job:
    if not job.went_wrong:
        raise InputError(f"Only a failed job can be tried again, and this one is {job.state}.")
    return enqueue(job.project, job.kind, job.title, **job.arguments)


def unsettled(project: int, kind: str, **arguments: Any) -> list[Job]:
    """Of the work with these arguments, the latest jobs that are not done."""
    jobs = Job.objects.filter(project=project, kind=kind, arguments__contains=arguments)
    latest = jobs.order_by("arguments", "-id").distinct("arguments")
    return [job for job in latest if job.state != Job.State.DONE]


@contextmanager
def kept_here() -> Iterator[list[Job]]:
    """Collect new jobs instead of sending them, for a caller that will `finish` them itself."""
    jobs: list[Job] = []
    token = _kept.set(jobs)
    try:
        yield jobs
    finally:
        _kept.reset(token)


def finish(job: Job, on_progress: runner.Progress) -> None:
    """Run the job in this process, or follow it if a worker has it."""
    while True:
        runner.run(job.pk, on_progress)
        job.refresh_from_db()
        if job.went_wrong:
            raise InputError(f"{job.title}: {job.reason}")
        if job.state == Job.State.DONE:
            return
        on_progress(job.progress)
        time.sleep(0.1)


def sweep() -> None:
    """Send again each unfinished job that nobody holds: its message or its worker may be lost."""
    for job_id in Job.objects.filter(state__in=Job.UNFINISHED).values_list("pk", flat=True)[::-1]:
        with held("job", job_id, wait=False) as abandoned:
            pass
        if abandoned:
            _send(job_id)


def _send(job_id: int) -> None:
    from evalhub.jobs.broker import app  # commands that run their own jobs never load Celery

    try:
        app.send_task("run", [job_id])
    except Exception:  # each broker has errors of its own
        logger.exception("The broker did not take job %s; the sweep will send it again.", job_id)
