from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from evalhub.accounts.models import Project
from evalhub.core.changes import Actor, acting, actor_name, record
from evalhub.core.fingerprints import fingerprint
from evalhub.jobs.models import Job
from evalhub.jobs.runner import in_group
from evalhub.reports.models import Notice
from evalhub.reports.services import announce
from evalhub.schedules.models import Run, Schedule
from evalhub.schedules.steps import STEPS, calls_of
from scoring import InputError


def check(project: Project, corpora: Iterable[Any], engines: Iterable[Any]) -> None:
    owners = {one.project_id for one in corpora} | {one.system.project_id for one in engines}
    if owners - {project.pk}:
        raise InputError(f"A schedule's corpora and engines must all be in {project}.")
    if engines and not corpora:
        raise InputError("Choose the corpora that its engines translate.")


def note_choices(schedule: Schedule) -> None:
    """After its corpora or engines have been chosen."""
    schedule.chose_corpora = schedule.corpora.exists()
    schedule.chose_engines = schedule.engines.exists()
    schedule.save(update_fields=["chose_corpora", "chose_engines"])


def plan(schedule: Schedule) -> None:
    """Set its next run, from now. However many it has missed, one run makes up for them."""
    schedule.next_run = (
        next(schedule.times_after(timezone.now()), None) if schedule.enabled else None
    )
    schedule.save(update_fields=["next_run"])


@transaction.atomic
def run_now(schedule: Schedule) -> Run:
    Schedule.objects.select_for_update(no_key=True).get(pk=schedule.pk)
    if schedule.runs.filter(finished=None).exists():
        raise InputError(f"{schedule} is running already.")
    record("Ran", schedule)
    return advance(schedule.runs.create(asked_by=actor_name()))


def advance_all() -> None:
    """A schedule that is due while it still runs waits for that run to end."""
    with transaction.atomic():
        due = Schedule.objects.filter(next_run__lte=timezone.now())
        for schedule in due.select_for_update(skip_locked=True, no_key=True):
            if schedule.runs.get_or_create(finished=None)[1]:
                plan(schedule)
    for run in Run.objects.filter(finished=None):
        advance(run)


def jobs_of(run: Run) -> QuerySet[Job]:
    return Job.objects.filter(group=run.group).order_by("pk")


@transaction.atomic
def advance(run: Run) -> Run:
    """Begin each next step once all jobs so far have ended. A failure does not stop later steps."""
    run = Run.objects.select_for_update().filter(pk=run.pk).first() or run
    while not (run.finished or jobs_of(run).filter(state__in=Job.UNFINISHED).exists()):
        if run.steps_begun < len(STEPS):
            _begin_step(run)
        else:
            undone = jobs_of(run).exclude(state=Job.State.DONE)
            run.problems += [f"{job}: {job.reason}" for job in undone]
            run.finished = timezone.now()
        run.save(update_fields=["steps_begun", "problems", "finished"])
    return run


def _begin_step(run: Run) -> None:
    schedule = run.schedule
    for call in calls_of(run.steps_begun, schedule):
        try:
            with in_group(run.group), acting(Actor(lambda: f"The schedule {schedule}", "schedule")):
                call()
        except InputError as refusal:
            run.problems.append(str(refusal))
            text = f"The schedule {schedule} failed: {refusal}"
            path = reverse("schedule", args=[schedule.pk])
            announce(
                schedule.project,
                Notice.Kind.FAILED_JOB,
                fingerprint(run.group, refusal),
                text,
                path,
            )
    run.steps_begun += 1
