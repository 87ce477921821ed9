from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from unfold.decorators import display

from evalhub.accounts.console import (
    ReadOnlyAdmin,
    Request,
    VisibleChoices,
    editable,
    route,
    site,
)
from evalhub.jobs import services
from evalhub.jobs.models import Job

_COLOURS = {"done": "success", "running": "info", "failed": "danger", "crashed": "danger"}


@admin.register(Job, site=site)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["title", "project", "status", "bar", "reason", "created"]
    list_filter = [("project", VisibleChoices), "state"]
    fields = [
        "title",
        "project",
        "status",
        "bar",
        "reason",
        "asked_by",
        "created",
        "started",
        "finished",
    ]
    change_form_outer_before_template = "jobs/retry.html"
    empty_hint = "Jobs appear here when there is something to score, train, translate or send."

    @display(description="State", label=_COLOURS, ordering="state")
    def status(self, job: Job) -> str:
        return job.state

    @display(description="Progress")
    def bar(self, job: Job) -> str:
        marker = " data-unfinished" if job.state in Job.UNFINISHED else ""
        percent = round(100 * job.progress)
        return format_html('<progress max="100" value="{0}"{1}></progress> {0}%', percent, marker)


@require_POST
def retry(request: Request, job: int) -> HttpResponse:
    failed = editable(request, Job, job)
    services.retry(failed)
    return redirect("admin:jobs_job_changelist")


urlpatterns = [route("job/<int:job>/retry/", retry, "retry-job")]
