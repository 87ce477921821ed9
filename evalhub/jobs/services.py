import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from evalhub.accounts.changes import actor_name, record
from evalhub.accounts.models import Project
from evalhub.jobs import runner
from evalhub.jobs.locks import held
from evalhub.jobs.models import Job, Pulse
from scoring import InputError

QUICK, ANY = "quick", "any"
"""The queues. A process that listens to the first takes only quick jobs."""
STALLED_AFTER = timedelta(minutes=2)
_WOKEN_A_SWEEP = 8
_WAKE_SECONDS = 10
logger = logging.getLogger(__name__)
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
        transaction.on_commit(partial(_wake, quick))
    return job


def retry(job: Job) -> Job:
    if not job.went_wrong:
        raise InputError(f"Only a failed job can be tried again, and this one is {job.state}.")
    return enqueue(job.project, job.kind, job.title, job.quick, **job.arguments)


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


def work(queue: str) -> None:
    """Run the first job that nobody holds, and then call for the next."""
    jobs = runner.due().filter(quick=True) if queue == QUICK else runner.due()
    if any(runner.run(job_id) for job_id in jobs.values_list("pk", flat=True)[:200]):
        _send(queue)


def _unheld() -> Iterator[Job]:
    for job in runner.due().only("quick")[:200]:
        with held("job", job.pk, wait=False) as free:
            pass
        if free:
            yield job


def sweep() -> None:
    """Call for workers while jobs wait: a message or a worker may have been lost."""
    Pulse.objects.update_or_create(pk=1, defaults={"time": Now()})
    for job in islice(_unheld(), _WOKEN_A_SWEEP):
        _wake(job.quick)


def are_stalled() -> bool:
    return not Pulse.objects.filter(time__gt=Now() - STALLED_AFTER).exists()


def excuse_interrupted() -> None:
    """An orderly stop is not a job's fault, so it does not count towards its attempts."""
    stopped = Job.objects.filter(pk__in=[job.pk for job in _unheld()], state=Job.State.RUNNING)
    stopped.update(state=Job.State.QUEUED, attempts=F("attempts") - 1)


def _wake(quick: bool) -> None:
    for queue in (QUICK, ANY) if quick else (ANY,):
        _send(queue)


def _send(queue: str) -> None:
    from evalhub.jobs.broker import app  # commands that run their own jobs never load Celery

    try:
        app.send_task("work", [queue], queue=queue, expires=_WAKE_SECONDS)
    except Exception as error:  # each broker has errors of its own
        logger.warning("The broker cannot be reached, so jobs wait for the next sweep: %s", error)
