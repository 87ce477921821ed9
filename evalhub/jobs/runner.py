"""Runs a job at most once at a time, however often it is asked to."""

import logging
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, connection
from django.db.models import F, Model
from django.utils import timezone
from django.utils.module_loading import import_string

from evalhub.jobs.locks import held
from evalhub.jobs.models import Job
from scoring import InputError

MAX_ATTEMPTS = 3
Progress = Callable[[float], None]
M = TypeVar("M", bound=Model)
logger = logging.getLogger(__name__)


def run(job_id: int, on_progress: Progress | None = None) -> None:
    """Do nothing if the job is finished or someone holds it. A running job that nobody holds has
    lost its worker, and is taken up again."""
    with held("job", job_id, wait=False) as mine:
        row = Job.objects.filter(pk=job_id, state__in=Job.UNFINISHED)
        if not mine or not (job := row.first()):
            return
        if job.attempts >= MAX_ATTEMPTS:
            reason = f"Its worker stopped {job.attempts} times, perhaps for lack of memory."
            row.update(state=Job.State.CRASHED, reason=reason, finished=timezone.now())
            return

        def report(share: float) -> None:
            row.update(progress=share)
            if on_progress:
                on_progress(share)

        row.update(
            state=Job.State.RUNNING, attempts=F("attempts") + 1, progress=0, started=timezone.now()
        )
        row.update(**_outcome(job, report), finished=timezone.now())


def still_there(model: type[M], pk: int) -> M:
    """The row that a job was queued for."""
    if row := model._default_manager.filter(pk=pk).first():
        return row
    raise InputError(f"The {model._meta.verbose_name} was deleted.")


def _outcome(job: Job, report: Progress) -> dict[str, object]:
    try:
        import_string(settings.JOB_HANDLERS[job.kind])(report, **job.arguments)
    except InputError as refusal:
        return {"state": Job.State.FAILED, "reason": str(refusal)}
    except Exception as error:
        if not connection.is_usable():  # the lock went with it, so the sweep will find the job
            raise InterfaceError("The database went away during a job.") from error
        logger.exception("Job %s crashed", job.pk)
        return {"state": Job.State.CRASHED, "reason": f"{type(error).__name__}: {error}"}
    return {"state": Job.State.DONE, "progress": 1}
