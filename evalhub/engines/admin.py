from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evalhub.accounts.models import Project
from evalhub.core.console import (
    Request,
    editable,
    form_page,
    in_project,
    page,
    posted_number,
    route,
    site,
    visible,
)
from evalhub.core.declared_forms import DeclaredForm
from evalhub.core.lists import ListOfPages
from evalhub.engines import services
from evalhub.engines.models import Engine
from evalhub.jobs.models import Job
from evalhub.outbound import config
from evalhub.rankers.forms import outputs_in
from evalhub_client.operations.engines import KINDS, SETTINGS


@admin.register(Engine, site=site)
class EngineAdmin(ListOfPages):
    page_route = "engine"
    add_route = "new-engine"
    list_display = ["page", "kind", "project"]
    list_select_related = ["system__project"]
    empty_hint = "With an engine, EvalHub fetches a system's translations by itself."

    def project(self, engine: Engine) -> str:
        return engine.system.project.name


class EngineForm(DeclaredForm):
    options = SETTINGS

    system = forms.CharField(help_text="Its name. The system is made if it is new.")
    key = forms.CharField(
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, and never shown again. A new address needs it again.",
    )
    field_order = ["system", "kind", "command", "url", "key"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, choices={"kind": KINDS.items()}, **options)
        self.fields["kind"].required = True
        self.fields["prompt"].widget = forms.Textarea({"rows": 3})
        commands = [(name, name) for name in ("", *config.commands())]
        self.fields["command"].widget = forms.Select(choices=commands)
        self.fields["system"].disabled = bool(self.initial)


@in_project("New engine")
def new_engine(request: Request, project: Project) -> HttpResponse:
    def add(**fields: Any) -> HttpResponse:
        return redirect("engine", services.add_engine(project, **fields).pk)

    return form_page(request, EngineForm(request.POST or None), "New engine", "Save", add)


def engine_settings(request: Request, engine: int) -> HttpResponse:
    found = editable(request, Engine, engine)
    initial = model_to_dict(found) | {"system": found.system.name}
    form = EngineForm(request.POST or None, initial=initial)
    for name in services.SETTINGS:
        form.fields[name].show_hidden_initial = True

    def save(system: str, key: str, **settings: Any) -> HttpResponse:
        # Only what was edited here, or an older tab would undo a newer one's changes.
        edited = {name: settings[name] for name in settings if name in form.changed_data}
        services.set_engine(found.system.project, system, key, **edited)
        return redirect("engine", engine)

    return form_page(request, form, f"Engine of {found}", "Save", save)


def engine_page(request: Request, engine: int) -> HttpResponse:
    found = visible(request, Engine, engine)
    project = found.system.project
    corpora = project.corpora.filter(has_source=True)
    outputs = outputs_in(project)
    if request.method == "POST":
        found.require_role(request.user, Engine.editor_role)
        _queue_run(request, found, corpora, outputs)
        # The corpus stays chosen, so that Translate after Test sends the same one.
        chosen = {"corpus": posted_number(request, "corpus")}
        return redirect(reverse("engine", args=[engine], query=chosen))
    jobs = Job.objects.filter(project=project, kind="translate", arguments__engine=engine)[:20]
    return page(
        request,
        "engines/engine.html",
        f"Engine of {found}",
        engine=found,
        may_edit=found.editable_by(request.user),
        corpora=corpora,
        outputs=outputs,
        jobs=jobs,
        is_running=any(job.state in Job.UNFINISHED for job in jobs),
    )


def _queue_run(request: Request, engine: Engine, corpora: QuerySet, outputs: QuerySet) -> None:
    options = {name: name in request.POST for name in ("afresh", "accept_faults")}
    if "submission" in request.POST:
        output = get_object_or_404(outputs, pk=posted_number(request, "submission"))
        services.translate(engine, output.corpus, output, **options)
        return
    corpus = get_object_or_404(corpora, pk=posted_number(request, "corpus"))
    if "test" in request.POST:
        services.try_out(engine, corpus)
    else:
        services.translate(engine, corpus, None, **options)


urlpatterns = [
    route("engine/new/", new_engine, "new-engine"),
    route("engine/<int:engine>/", engine_page, "engine"),
    route("engine/<int:engine>/settings/", engine_settings, "engine-settings"),
]
