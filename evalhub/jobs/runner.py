"""Runs a job at most once at a time, however often it is asked to."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, connection, transaction
from django.db.models import F, Model, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from evalhub.accounts.models import Project
from evalhub.core.changes import Actor, acting
from evalhub.core.locks import advisory_lock
from evalhub.jobs.models import Job
from evalhub.jobs.queues import Queue, queues_for
from scoring import InputError

MAX_ATTEMPTS = 3
Progress = Callable[[float], None]
M = TypeVar("M", bound=Model)
current_group: ContextVar[str] = ContextVar("job_group", default="")
_current_job: ContextVar[int | None] = ContextVar("job", default=None)
logger = logging.getLogger(__name__)


class Later(Exception):
    """A handler's way to be run again after a while, without holding a worker meanwhile."""

    def __init__(self, reason: str, wait: timedelta) -> None:
        super().__init__(reason)
        self.wait = wait


class Cancelled(Exception):
    """Ends a handler whose work is no longer wanted. Its `report` raises it."""


@contextmanager
def in_group(group: str) -> Iterator[None]:
    token = current_group.set(group)
    try:
        yield
    finally:
        current_group.reset(token)


def due() -> QuerySet[Job]:
    jobs = Job.objects.filter(state__in=Job.UNFINISHED, not_before__lte=Now())
    return jobs.order_by("-quick", "id")


def queues_in_demand() -> set[Queue]:
    """Those that have a job to start or to finish."""
    sorts = due().order_by().values("kind", "quick").distinct()
    return {queue for sort in sorts for queue in queues_for(Job(**sort))}


def run(
    job_id: int, on_progress: Progress | None = None, on_start: Callable[[], None] | None = None
) -> bool:
    """False if the job is not due or someone holds it. A running job that nobody holds has lost
    its worker, and is taken up again."""
    with advisory_lock("job", job_id, wait=False) as mine:
        row = due().filter(pk=job_id)
        if not mine or not (job := row.first()):
            return False
        if job.attempts >= MAX_ATTEMPTS:
            reason = f"Its worker stopped {job.attempts} times, perhaps for lack of memory."
            row.update(state=Job.State.CRASHED, reason=reason, finished=timezone.now())
            return True

        def report(share: float) -> None:
            if not row.update(progress=share):
                raise Cancelled
            if on_progress:
                on_progress(share)

        started = {"state": Job.State.RUNNING, "progress": 0, "started": timezone.now()}
        if not row.update(attempts=F("attempts") + 1, reason="", **started):
            return False
        if on_start:
            on_start()
        with in_group(job.group), acting(Actor(lambda: job.asked_by, "job")), _running(job):
            outcome = _outcome(job, report)
        if outcome["state"] == Job.State.DONE:  # its result is stored, even if it was cancelled
            row = Job.objects.filter(pk=job_id)
        row.update(**{"finished": Now()} | outcome)
        return True


@contextmanager
def _running(job: Job) -> Iterator[None]:
    token = _current_job.set(job.pk)
    try:
        yield
    finally:
        _current_job.reset(token)


def tell(news: str) -> None:
    """Show beside the running job why it is slow, such as a try that has failed."""
    if job_id := _current_job.get():
        Job.objects.filter(pk=job_id, state=Job.State.RUNNING).update(reason=news)


def get_or_fail(model: type[M], pk: int) -> M:
    """The row that a job was queued for."""
    if row := model._default_manager.filter(pk=pk).first():
        return row
    raise Cancelled(f"The {model._meta.verbose_name} was deleted.")


def _outcome(job: Job, report: Progress) -> dict[str, object]:
    """A failure while rows were being deleted says nothing, so the job then starts again."""
    project = Project.objects.filter(pk=job.project_id).values_list("deletions", flat=True)
    while True:
        deletions = project.first()
        try:
            finding = import_string(settings.JOB_HANDLERS[job.kind])(report, **job.arguments)
        except Cancelled as cause:
            return {"state": Job.State.CANCELLED, "reason": str(cause)}
        except Later as delay:
            again = {"not_before": Now() + delay.wait, "attempts": 0, "finished": None}
            return {"state": Job.State.QUEUED, "reason": str(delay), **again}
        except Exception as error:
            if not connection.is_usable():  # the lock went with it, so the sweep will find the job
                raise InterfaceError("The database went away during a job.") from error
            with transaction.atomic():  # the row lock waits for a deletion that is under way
                if project.select_for_update(no_key=True).first() == deletions:
                    return _failure(job, error)
        else:
            return {"state": Job.State.DONE, "progress": 1, "reason": finding or ""}


def _failure(job: Job, error: Exception) -> dict[str, object]:
    if isinstance(error, InputError):
        return {"state": Job.State.FAILED, "reason": str(error)}
    logger.error("Job %s crashed", job.pk, exc_info=error)
    return {"state": Job.State.CRASHED, "reason": f"{type(error).__name__}: {error}"}
