"""Runs a job at most once at a time, however often it is asked to."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, connection
from django.db.models import F, Model, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from evalhub.accounts.changes import Actor, acting
from evalhub.jobs.locks import held
from evalhub.jobs.models import Job
from scoring import InputError

MAX_ATTEMPTS = 3
Progress = Callable[[float], None]
M = TypeVar("M", bound=Model)
current_group: ContextVar[str] = ContextVar("job_group", default="")
logger = logging.getLogger(__name__)


class Later(Exception):
    """A handler's way to be run again after a while, without holding a worker meanwhile."""

    def __init__(self, reason: str, wait: timedelta) -> None:
        super().__init__(reason)
        self.wait = wait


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


def run(job_id: int, on_progress: Progress | None = None) -> bool:
    """False if the job is not due or someone holds it. A running job that nobody holds has lost
    its worker, and is taken up again."""
    with held("job", job_id, wait=False) as mine:
        row = due().filter(pk=job_id)
        if not mine or not (job := row.first()):
            return False
        if job.attempts >= MAX_ATTEMPTS:
            reason = f"Its worker stopped {job.attempts} times, perhaps for lack of memory."
            row.update(state=Job.State.CRASHED, reason=reason, finished=timezone.now())
            return True

        def report(share: float) -> None:
            row.update(progress=share)
            if on_progress:
                on_progress(share)

        row.update(
            state=Job.State.RUNNING, attempts=F("attempts") + 1, progress=0, started=timezone.now()
        )
        with in_group(job.group), acting(Actor(lambda: job.asked_by, "job")):
            row.update(**{"finished": Now()} | _outcome(job, report))
        return True


def still_there(model: type[M], pk: int) -> M:
    """The row that a job was queued for."""
    if row := model._default_manager.filter(pk=pk).first():
        return row
    raise InputError(f"The {model._meta.verbose_name} was deleted.")


def _outcome(job: Job, report: Progress) -> dict[str, object]:
    try:
        finding = import_string(settings.JOB_HANDLERS[job.kind])(report, **job.arguments)
    except InputError as refusal:
        return {"state": Job.State.FAILED, "reason": str(refusal)}
    except Later as delay:
        again = {"not_before": Now() + delay.wait, "attempts": 0, "finished": None}
        return {"state": Job.State.QUEUED, "reason": str(delay), **again}
    except Exception as error:
        if not connection.is_usable():  # the lock went with it, so the sweep will find the job
            raise InterfaceError("The database went away during a job.") from error
        logger.exception("Job %s crashed", job.pk)
        return {"state": Job.State.CRASHED, "reason": f"{type(error).__name__}: {error}"}
    return {"state": Job.State.DONE, "progress": 1, "reason": finding or ""}
