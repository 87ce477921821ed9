"""The console's page of metrics against judges."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import floatformat

from evalhub.calibration import fitting, services
from evalhub.core.console import Request, editable, form_page, page, route
from evalhub.core.declared_forms import DeclaredForm
from evalhub.corpora.models import Corpus
from evalhub.jobs.services import unsettled
from evalhub.scores.charts import Axis
from evalhub.scores.pages import corpus_context
from evalhub_client.operations.metrics import FIT_METRIC
from scoring import Metric

FEW_SYSTEMS = 8
_LEFT = 40
_RIGHT = 230
_TOP = 10
_BOTTOM = 150


def calibration(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    if request.method == "POST":
        found.require_role(request.user, Corpus.editor_role)
        services.refresh(found)
        return redirect("calibration", corpus)
    study = services.stored(found)
    context |= {"study": study, "jobs": unsettled(found.project_id, "calibrate", corpus=corpus)}
    context["criteria"] = [
        _section(study, name, context["metrics"]) for name in study.get("points", ())
    ]
    return page(request, "calibration/calibration.html", found.name, **context)


def _section(study: dict[str, Any], criterion: str, metrics: dict[str, Metric]) -> dict[str, Any]:
    def rows(key: str, level: str = "system") -> dict[str, Any]:
        return {
            r["metric"]: r for r in study[key] if (r["criterion"], r["level"]) == (criterion, level)
        }

    columns = {level: rows("correlations", level) for level in ("system", "document", "segment")}
    columns |= {key: rows(key) for key in ("with_humans", "without_outliers")}
    points = study["points"][criterion]
    machines = sum(not point["human"] for point in points)
    names = [name for name in metrics if name in columns["system"]]
    return {
        "name": criterion,
        "matrix": [
            {
                "name": name,
                "metric": metrics[name],
                **{k: c.get(name) for k, c in columns.items()},
            }
            for name in names
        ],
        "plots": [_scatter(points, metrics[name]) for name in names],
        "points": points,
        "systems": machines,
        "few": machines < FEW_SYSTEMS,
        "simulated": criterion in study["simulated"],
        "tests": [
            t
            for t in study["tests"]
            if t["criterion"] == criterion and (t["p_value"] < 0.05 or t["test"] != "williams")
        ],
        **{
            key: study[key].get(criterion) for key in ("recommended", "outliers", "maps", "sampled")
        },
    }


def _scatter(points: list[dict[str, Any]], metric: Metric) -> dict[str, Any]:
    points = [point for point in points if metric.name in point["scores"]]
    across = Axis.around([[point["scores"][metric.name] for point in points]])
    up = Axis.around([[point["judged"] for point in points]])
    dots = [
        {
            **point,
            "x": across.at(point["scores"][metric.name], _LEFT, _RIGHT),
            "y": up.at(point["judged"], _BOTTOM, _TOP),
        }
        for point in points
    ]
    ends = [floatformat(end, -metric.digits) for end in (across.low, across.high)]
    return {"label": metric.label, "dots": dots, "across": ends, "up": up}


class FitForm(DeclaredForm):
    options = FIT_METRIC


def fit_metric(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    judged = {str(one.pk): one for one in found.project.corpora.filter(campaigns__isnull=False)}
    choices = {
        "on": [(pk, one.name) for pk, one in judged.items()],
        "label": [(name, name) for name in fitting.criteria_to_fit(found)],
        "inputs": [(name, name) for name in fitting.candidates(found)],
    }

    def submit(on: list[str], **fields: Any) -> HttpResponse:
        fitting.request_fit(found.project, on=[judged[pk] for pk in on], **fields)
        return redirect("metrics", corpus)

    if not choices["label"]:
        messages.error(request, f"{found} has no judgments for each segment to fit a metric to.")
        return redirect("metrics", corpus)
    form = FitForm(request.POST or None, choices=choices, initial={"on": [str(corpus)]})
    return form_page(request, form, "Fit a metric to the judges", "Fit", submit)


urlpatterns = [
    route("corpus/<int:corpus>/calibration/", calibration, "calibration"),
    route("corpus/<int:corpus>/metrics/fit/", fit_metric, "fit-metric"),
]
