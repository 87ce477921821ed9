import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from evalhub.accounts.models import Project
from evalhub.core.changes import actor_name, record
from evalhub.core.locks import advisory_lock
from evalhub.jobs import dispatch, pulses, runner
from evalhub.jobs.models import Job
from evalhub.jobs.queues import queues_for
from scoring import InputError

STALLED_AFTER = pulses.STALLED_AFTER
_kept: ContextVar[list[Job] | None] = ContextVar("kept_jobs", default=None)


def enqueue(project: Project, kind: str, title: str, quick: bool = False, **arguments: Any) -> Job:
    """Queue the work, unless the same work is already waiting."""
    same = {"project": project, "kind": kind, "arguments": arguments, "state": Job.State.QUEUED}
    same["group"] = runner.current_group.get()
    # The row lock keeps a worker from starting the waiting job before our changes are committed.
    with transaction.atomic():
        job = Job.objects.select_for_update().filter(**same).first()
        job = job or Job.objects.create(title=title, quick=quick, asked_by=actor_name(), **same)
    if (kept := _kept.get()) is not None:
        kept.append(job)
    else:
        for queue in queues_for(job):
            transaction.on_commit(partial(dispatch.call, queue))
    return job


def retry(job: Job) -> Job:
    if not job.ended_undone:
        raise InputError(
            f"Only a failed or cancelled job can be tried again, and this one is {job.state}."
        )
    return enqueue(job.project, job.kind, job.title, job.quick, **job.arguments)


@transaction.atomic
def cancel(job: Job) -> Job:
    """A running job stops when it next reports its progress."""
    ending = {"reason": f"Cancelled by {actor_name()}.", "finished": Now()}
    unfinished = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    was_unfinished = unfinished.update(state=Job.State.CANCELLED, **ending)
    job.refresh_from_db()
    if was_unfinished:
        record("Cancelled", job)
    elif job.state != Job.State.CANCELLED:
        raise InputError(f"This job has ended already, as {job.state}.")
    return job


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


def are_kept_here() -> bool:
    return _kept.get() is not None


def finish(job: Job, on_progress: runner.Progress) -> None:
    """Run the job in this process, or follow it if a worker has it. One that puts itself off is
    left to the workers."""
    while True:
        runner.run(job.pk, on_progress)
        if not runner.due().filter(pk=job.pk).exists():
            job.refresh_from_db()
            return
        job.refresh_from_db()
        on_progress(job.progress)
        time.sleep(0.1)


def are_stalled() -> bool:
    return bool(pulses.stalls())


def excuse_interrupted() -> None:
    """An orderly stop is not a job's fault, so it does not count towards its attempts."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    for job_id in running.values_list("pk", flat=True):
        with advisory_lock("job", job_id, wait=False) as lost_its_worker:
            if lost_its_worker:
                running.filter(pk=job_id).update(
                    state=Job.State.QUEUED, attempts=F("attempts") - 1, reason=""
                )
