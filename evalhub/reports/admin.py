from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Project
from evalhub.core import edits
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
from evalhub.core.declared_forms import DeclaredForm
from evalhub.core.fingerprints import fingerprint
from evalhub.core.lists import (
    EditedByService,
    ListOfPages,
    ReadOnlyAdmin,
    ScopedAdmin,
    VisibleChoices,
)
from evalhub.exchange.transfer import download
from evalhub.reports import alerts, files, services
from evalhub.reports.models import Channel, Notice, Report
from evalhub_client.operations.results import REPORT


@admin.register(Report, site=site)
class ReportAdmin(ListOfPages):
    page_route = "report"
    add_route = "new-report"
    list_display = ["page", "project", "created", "downloads", "remove"]
    list_filter = [("project", VisibleChoices)]
    empty_hint = "Make one now, or have a schedule send one every week."

    def get_queryset(self, request: Request) -> Any:
        return super().get_queryset(request).defer("html", "state", "sections")

    @admin.display(description="Download")
    def downloads(self, report: Report) -> str:
        links = ((reverse("report", args=[report.pk]), *kind) for kind in files.TYPES.items())
        return format_html(
            "<p>{}</p>", format_html_join(" · ", '<a class="link" href="{}?type={}">{}</a>', links)
        )


@admin.register(Notice, site=site)
class NoticeAdmin(ReadOnlyAdmin):
    list_display = fields = ["created", "kind", "what", "project"]
    list_display_links = None
    list_filter = [("project", VisibleChoices), "kind"]
    empty_hint = "A regression, a failed job or a finished campaign appears here, and is sent once."

    def get_changelist_instance(self, request: Request) -> Any:
        listing = super().get_changelist_instance(request)
        alerts.bring_up_to_date(listing.result_list)
        return listing

    def get_object(self, *arguments: Any) -> Any:
        notice = super().get_object(*arguments)
        alerts.bring_up_to_date([notice] if notice else [])
        return notice

    @admin.display(description="What")
    def what(self, notice: Notice) -> str:
        if notice.outdated:
            return format_html("No longer holds: <del>{}</del>", notice.text)
        return format_html('<a class="link" href="{}">{}</a>', notice.path, notice.text)


@admin.register(Channel, site=site)
class ChannelAdmin(EditedByService, ScopedAdmin):
    edit = staticmethod(edits.edit)
    list_display = ["name", "project", "alerts", "reports"]
    fields = ["project", "name", "address", "alerts", "reports"]
    readonly_fields = ["project", "address"]
    change_form_outer_before_template = "reports/test.html"
    empty_hint = "Add an e-mail address or a webhook, to get alerts and reports."

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("new-recipient")


class RecipientForm(forms.ModelForm):
    class Meta:
        model = Channel
        fields = ["name", "address", "alerts", "reports"]


@in_project("New recipient")
def new_recipient(request: Request, project: Project) -> HttpResponse:
    def add(**fields: Any) -> HttpResponse:
        channel, secret = services.add_channel(project, **fields)
        if secret:
            return _secret_page(request, channel, secret)
        return redirect("admin:reports_channel_change", channel.pk)

    return form_page(request, RecipientForm(request.POST or None), "New recipient", "Add", add)


def _secret_page(request: Request, channel: Channel, secret: str) -> HttpResponse:
    """It is shown in this reply alone."""
    return page(
        request, "reports/secret.html", f"Webhook {channel}", secret=secret, channel=channel
    )


def renew_secret(request: Request, channel: int) -> HttpResponse:
    found = editable(request, Channel, channel)
    present = fingerprint(found.sealed_secret)
    if request.POST.get("replaces") == present:
        return _secret_page(request, found, services.renew_secret(found))
    # A reload must not end the secret that has just been copied.
    context = {"replaces": present, "channel": found, "renewed": request.method == "POST"}
    return page(request, "reports/renew.html", f"Renew the secret of {found}", **context)


@require_POST
def test_recipient(request: Request, channel: int) -> HttpResponse:
    services.send_test(editable(request, Channel, channel))
    return redirect("admin:jobs_job_changelist")


class ReportForm(DeclaredForm):
    options = REPORT

    corpora: Any = forms.ModelMultipleChoiceField(
        None,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none, the whole project.",
    )


@in_project("New report")
def new_report(request: Request, project: Project) -> HttpResponse:
    def make(**fields: Any) -> HttpResponse:
        services.request_report(project, **fields)
        messages.info(request, "It appears under Reports once this job is done.")
        return redirect("admin:jobs_job_changelist")

    form: Any = ReportForm(request.POST if request.method == "POST" else None)
    form.fields["corpora"].queryset = project.corpora.all()
    return form_page(request, form, "New report", "Make the report", make)


def report_page(request: Request, report: int) -> HttpResponseBase:
    found = visible(request, Report, report)
    kind = request.GET.get("type")
    return (
        download(files.report_file(found, kind))
        if kind in files.TYPES
        else HttpResponse(found.html)
    )


urlpatterns = [
    route("report/new/", new_report, "new-report"),
    route("report/<int:report>/", report_page, "report"),
    route("recipient/new/", new_recipient, "new-recipient"),
    route("recipient/<int:channel>/test/", test_recipient, "test-recipient"),
    route("recipient/<int:channel>/secret/", renew_secret, "renew-secret"),
]
