"""The console's page of what a corpus is measured by, where that can be changed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalhub.core.console import (
    Request,
    deletion_page,
    editable,
    form_page,
    page,
    posted_number,
    route,
)
from evalhub.core.declared_forms import DeclaredForm
from evalhub.core.edits import edit
from evalhub.corpora.models import Corpus
from evalhub.jobs.models import Job
from evalhub.metrics import catalogue, primary, services
from evalhub.metrics.models import ProjectMetric
from evalhub.scores import imported
from evalhub.scores import services as scores
from evalhub.scores.enabled import enabled_on
from evalhub.scores.fitted import Fitted
from evalhub.scores.models import ImportedMetric
from evalhub.scores.pages import corpus_context
from evalhub.scores.removal import MetricRemoval
from evalhub.systems import glossaries
from evalhub_client.operations.metrics import ADD_METRIC, AUTOMATIC, OF_JUDGES
from scoring import InputError, Metric
from scoring.metrics.declarations import Cost
from scoring.metrics.registry import metric_kinds


class MetricForm(DeclaredForm):
    options = ADD_METRIC
    field_order = [option.name for option in ADD_METRIC]
    enable = forms.BooleanField(
        required=False,
        label="Enable it on this corpus",
        help_text="This scores every version, with whatever calls or model that takes.",
    )

    def __init__(self, *arguments: Any) -> None:
        kinds = metric_kinds()
        choices = [(name, f"{name} ({kind.cost})") for name, kind in kinds.items()]
        super().__init__(*arguments, choices={"kind": choices})
        accepted = [
            f"{name} takes {', '.join(kind.accepts)}."
            for name, kind in kinds.items()
            if kind.accepts
        ]
        self.fields["settings"].help_text = " ".join(["One NAME=VALUE on each line.", *accepted])


def metrics(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    context["with_glossary"] = glossaries.submissions_with_one(found)
    context["glossary"] = glossaries.chosen_for(found)
    context["rows"] = _rows(found)
    context["fits"] = [_fit_of(one["row"]) for one in context["rows"] if one["row"].is_fitted]
    context["primary"] = _primary_context(found)
    latest = found.project.jobs.filter(kind="fit", arguments__corpora__contains=corpus)[:1]
    context["jobs"] = [job for job in latest if job.state != Job.State.DONE]
    return page(request, "scores/metrics.html", found.name, **context)


def _fit_of(row: ProjectMetric) -> dict[str, Any]:
    assessment = row.fit["assessment"]
    best_first = dict(sorted(assessment["single"].items(), key=lambda x: -(x[1]["within"] or 0)))
    return {
        "row": row,
        "summary": Fitted(row).summary,
        "assessment": assessment,
        "agreements": {row.name: assessment["fitted"], **best_first},
    }


def _primary_context(corpus: Corpus) -> dict[str, Any]:
    chosen = {
        "corpus": primary.chosen(corpus.project, corpus),
        "project": primary.chosen(corpus.project, None),
    }
    usable = {name: metric.label for name, metric in enabled_on(corpus).usable().items()}
    judged = {
        OF_JUDGES + name: f"The judges' {name}" for name in primary.criteria_of(corpus.project)
    }
    offered = usable | judged
    elsewhere = {name: name for name in chosen.values() if name not in (*offered, AUTOMATIC)}
    return {**primary.in_effect(corpus), "chosen": chosen, "offered": offered | elsewhere}


@require_POST
def choose_primary(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    corpora = [] if request.POST.get("for") == "project" else [found]
    try:
        primary.choose(found.project, request.POST.get("measure", ""), corpora)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("metrics", corpus)


def _rows(corpus: Corpus) -> list[dict[str, Any]]:
    imports = {one.name: one for one in corpus.imported_metrics.all()}
    lacking_text = enabled_on(corpus).lacking_text
    rows = []
    for row, enabled in catalogue.entries_for(corpus):
        metric: Metric | None = catalogue.create(row, corpus.options())
        if row.name in imports:
            metric = imported.metric_of(imports[row.name])
        elif row.is_imported:
            continue
        elif row.is_fitted:
            metric = Fitted(row)
        rows.append(
            {
                "row": row,
                "enabled": enabled,
                "metric": metric,
                "import": imports.get(row.name),
                "lacking": lacking_text(metric) if metric else "",
                "is_costly": metric and metric.cost != Cost.FREE,
                "is_removable": not catalogue.is_enabled(row, None),
            }
        )
    return rows


def add(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)

    def submit(enable: bool, **fields: Any) -> HttpResponse:
        services.add(found.project, corpora=[found] if enable else [], **fields)
        return redirect("metrics", corpus)

    form = MetricForm(request.POST or None)
    return form_page(request, form, f"Add a metric to {found.project}", "Add", submit)


@require_POST
def switch(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    try:
        if "enable" in request.POST:
            jobs = services.enable(services.find(found.project, request.POST["enable"]), [found])
            if jobs:
                messages.success(request, "Scoring has begun. The leaderboard shows its progress.")
        else:
            services.disable(services.find(found.project, request.POST.get("disable", "")), [found])
    except InputError as error:
        messages.error(request, str(error))
    return redirect("metrics", corpus)


def remove(request: Request, corpus: int, projectmetric: int) -> HttpResponse:
    found = editable(request, ProjectMetric, projectmetric)
    return deletion_page(request, services.Removal(found), reverse("metrics", args=[corpus]))


@require_POST
def set_terms(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    scores.set_terms(get_object_or_404(found.submissions, pk=posted_number(request, "submission")))
    return redirect("metrics", corpus)


@require_POST
def edit_import(request: Request, importedmetric: int) -> HttpResponse:
    found = editable(request, ImportedMetric, importedmetric)
    if "reads" in request.POST:
        scores.set_reads_reference(found, request.POST["reads"] == "reference")
    else:
        edit(found, higher_is_better=request.POST.get("better") == "higher")
    return redirect("metrics", found.corpus_id)


def delete_import(request: Request, importedmetric: int) -> HttpResponse:
    found = editable(request, ImportedMetric, importedmetric)
    return deletion_page(request, MetricRemoval(found), reverse("metrics", args=[found.corpus_id]))


urlpatterns = [
    route("corpus/<int:corpus>/metrics/", metrics, "metrics"),
    route("corpus/<int:corpus>/metrics/add/", add, "add-metric"),
    route("corpus/<int:corpus>/metrics/switch/", switch, "switch-metric"),
    route("corpus/<int:corpus>/metrics/<int:projectmetric>/remove/", remove, "remove-metric"),
    route("corpus/<int:corpus>/metrics/primary/", choose_primary, "choose-primary"),
    route("corpus/<int:corpus>/terms/", set_terms, "set-terms"),
    route("metric/<int:importedmetric>/direction/", edit_import, "metric-direction"),
    route("metric/<int:importedmetric>/delete/", delete_import, "delete-metric"),
]
