"""`evalhub job`."""

from argparse import Namespace
from typing import Any

from django.db.models import QuerySet

from evalhub.cli.output import present, table
from evalhub.cli.work import find_project, running_jobs
from evalhub.jobs import services
from evalhub.jobs.models import Job
from scoring import InputError


def list_jobs(options: Namespace) -> None:
    """However old it is, no unfinished job is left out."""
    jobs = _jobs(options).filter(state=options.state) if options.state else _jobs(options)
    ended = jobs.exclude(state__in=Job.UNFINISHED)[: options.last]
    found = [*jobs.filter(state__in=Job.UNFINISHED), *ended]
    rows = [
        [job.pk, job.project.name, job.title, job.state, f"{job.progress:.0%}", job.reason]
        for job in found
    ]
    headings = ["Id", "Project", "Job", "State", "Progress", "Reason"]
    present(options, {"jobs": list(map(_summary, found))}, table(headings, rows))


def cancel(options: Namespace) -> None:
    job = services.cancel(_job(options))
    present(options, _summary(job), f"Cancelled job {job.pk}: {job}.")


def retry(options: Namespace) -> None:
    with running_jobs():
        job = services.retry(_job(options))
    present(options, _summary(job), f"Job {job.pk} is {job.state}: {job}.")


def _jobs(options: Namespace) -> QuerySet[Job]:
    jobs = Job.objects.select_related("project")
    return jobs.filter(project=find_project(options)) if options.project else jobs


def _job(options: Namespace) -> Job:
    if job := _jobs(options).filter(pk=options.id).first():
        return job
    place = f" in {options.project}" if options.project else ""
    raise InputError(f"There is no job {options.id}{place}.")


def _summary(job: Job) -> dict[str, Any]:
    fields = ("id", "kind", "title", "state", "progress", "reason", "asked_by")
    summary = {name: getattr(job, name) for name in fields}
    return summary | {"project": job.project.name, "created": job.created.isoformat()}
