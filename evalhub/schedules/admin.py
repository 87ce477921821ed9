from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.console import (
    Request,
    editable,
    form_page,
    in_project,
    page,
    route,
    site,
    visible,
)
from evalhub.core.lists import ListOfPages
from evalhub.engines.models import Engine
from evalhub.schedules import services
from evalhub.schedules.models import Schedule
from scoring import InputError

RUNS_SHOWN = 20


def _in_words(schedule: Schedule) -> str:
    return f"{schedule.times_after(timezone.now()).explain()}, {schedule.time_zone}"


def _next(schedule: Schedule) -> str:
    return (
        f"{schedule.local(schedule.next_run):%a %d %b %Y, %H:%M %Z}"
        if schedule.next_run
        else "Not enabled"
    )


@admin.register(Schedule, site=site)
class ScheduleAdmin(ListOfPages):
    page_route = "schedule"
    add_route = "new-schedule"
    list_display = ["page", "project", "when", "next"]
    empty_hint = (
        "Have EvalHub fetch, score and report by itself, and tell you when an engine gets worse."
    )

    def when(self, schedule: Schedule) -> str:
        return _in_words(schedule)

    @admin.display(description="Next run", ordering="next_run")
    def next(self, schedule: Schedule) -> str:
        return _next(schedule)


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = Schedule
        fields = ["name", "cron", "time_zone", "corpora", "engines"]
        fields += ["rescore", "calibrate", "retrain", "report", "enabled"]
        widgets = dict.fromkeys(["corpora", "engines"], forms.CheckboxSelectMultiple)


def _settings_page(request: Request, schedule: Schedule, title: str) -> HttpResponse:
    form: Any = ScheduleForm(request.POST or None, instance=schedule)
    project = schedule.project
    verb = "Changed" if schedule.pk else "Added"
    form.fields["corpora"].queryset = project.corpora.all()
    form.fields["engines"].queryset = Engine.objects.filter(system__project=project).select_related(
        "system"
    )

    @transaction.atomic
    def save(name: str, corpora: Any, engines: Any, **fields: Any) -> HttpResponse:
        services.check(project, corpora, engines)
        if project.schedules.filter(name=name).exclude(pk=schedule.pk).exists():
            raise InputError(f"There is a schedule {name!r} already.")
        services.note_choices(form.save())
        services.plan(schedule)
        record(verb, schedule, ", ".join(form.changed_data))
        return redirect("schedule", schedule.pk)

    return form_page(request, form, title, "Save", save)


@in_project("New schedule")
def new_schedule(request: Request, project: Project) -> HttpResponse:
    return _settings_page(request, Schedule(project=project), "New schedule")


def schedule_settings(request: Request, schedule: int) -> HttpResponse:
    found = editable(request, Schedule, schedule)
    return _settings_page(request, found, f"Schedule {found}")


def schedule_page(request: Request, schedule: int) -> HttpResponse:
    found = visible(request, Schedule, schedule)
    if request.method == "POST":
        services.run_now(editable(request, Schedule, schedule))
        return redirect("schedule", schedule)
    context = {
        "schedule": found,
        "when": _in_words(found),
        "next": _next(found),
        "may_edit": found.editable_by(request.user),
        "unheard": found.report and not found.project.channels.filter(reports=True).exists(),
        "runs": [(run, services.jobs_of(run)) for run in found.runs.all()[:RUNS_SHOWN]],
    }
    return page(request, "schedules/schedule.html", f"Schedule {found}", **context)


urlpatterns = [
    route("schedule/new/", new_schedule, "new-schedule"),
    route("schedule/<int:schedule>/", schedule_page, "schedule"),
    route("schedule/<int:schedule>/settings/", schedule_settings, "schedule-settings"),
]
