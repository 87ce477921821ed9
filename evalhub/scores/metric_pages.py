"""The console's page of what a corpus is measured by, where that can be corrected."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalhub.core.console import Request, deletion_page, editable, page, posted_number, route
from evalhub.core.edits import edit
from evalhub.corpora.models import Corpus
from evalhub.scores import services
from evalhub.scores.models import ImportedMetric
from evalhub.scores.pages import corpus_context
from evalhub.scores.removal import MetricRemoval
from evalhub.systems import glossaries


def metrics(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    context["with_glossary"] = glossaries.submissions_with_one(found)
    context["glossary"] = glossaries.chosen_for(found)
    context["imported"] = {one.name: one for one in found.imported_metrics.all()}
    return page(request, "scores/metrics.html", found.name, **context)


@require_POST
def set_terms(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    services.set_terms(
        get_object_or_404(found.submissions, pk=posted_number(request, "submission"))
    )
    return redirect("metrics", corpus)


@require_POST
def set_direction(request: Request, importedmetric: int) -> HttpResponse:
    found = editable(request, ImportedMetric, importedmetric)
    edit(found, higher_is_better=request.POST.get("better") == "higher")
    return redirect("metrics", found.corpus_id)


def remove(request: Request, importedmetric: int) -> HttpResponse:
    found = editable(request, ImportedMetric, importedmetric)
    return deletion_page(request, MetricRemoval(found), reverse("metrics", args=[found.corpus_id]))


urlpatterns = [
    route("corpus/<int:corpus>/metrics/", metrics, "metrics"),
    route("corpus/<int:corpus>/terms/", set_terms, "set-terms"),
    route("metric/<int:importedmetric>/direction/", set_direction, "metric-direction"),
    route("metric/<int:importedmetric>/delete/", remove, "delete-metric"),
]
