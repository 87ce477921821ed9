from typing import Any

from django.contrib import admin
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from unfold.decorators import display

from evalhub.core.console import Request, editable, route, site
from evalhub.core.lists import ReadOnlyAdmin, VisibleChoices
from evalhub.jobs import services
from evalhub.jobs.models import Job
from evalhub.jobs.templatetags.jobs import may_change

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
    change_form_outer_before_template = "jobs/actions.html"
    empty_hint = "Jobs appear here when there is something to score, train, translate or send."

    def get_list_display(self, request: Request) -> list[Any]:
        @display(description="")
        def button(job: Job) -> str:
            if not (job.is_unfinished and may_change(request, job)):
                return ""
            cancel = render_to_string("jobs/cancel.html", {"job": job})  # in the list's own form
            return format_html('<span class="console"><span>{}</span></span>', cancel)

        return [*self.list_display, button]

    @display(description="State", label=_COLOURS, ordering="state")
    def status(self, job: Job) -> str:
        return job.state

    @display(description="Progress")
    def bar(self, job: Job) -> str:
        marker = " data-unfinished" if job.is_unfinished else ""
        percent = round(100 * job.progress)
        return format_html('<progress max="100" value="{0}"{1}></progress> {0}%', percent, marker)


@require_POST
def retry(request: Request, job: int) -> HttpResponse:
    again = services.retry(editable(request, Job, job))
    return redirect("admin:jobs_job_change", again.pk)


@require_POST
def cancel(request: Request, job: int) -> HttpResponse:
    """Its button is in the job lists of many pages, so it leads back to where it was pressed."""
    services.cancel(editable(request, Job, job))
    origin = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(origin, {request.get_host()}):
        return HttpResponseRedirect(origin)
    return redirect("admin:jobs_job_change", job)


urlpatterns = [
    route("job/<int:job>/retry/", retry, "retry-job"),
    route("job/<int:job>/cancel/", cancel, "cancel-job"),
]
