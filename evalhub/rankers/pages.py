"""The console's pages for training, evaluating and deciding."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evalhub.accounts.models import Project
from evalhub.core.console import (
    Request,
    deletion_page,
    editable,
    form_page,
    in_project,
    page,
    posted_number,
    route,
    visible,
)
from evalhub.core.deleting import Deletion
from evalhub.jobs.services import unsettled
from evalhub.rankers import evaluations, rankings, services
from evalhub.rankers.decisions import Rule
from evalhub.rankers.forms import PromiseForm, RankerForm, ReviewForm, outputs_in
from evalhub.rankers.models import Evaluation, Ranker, Ranking
from evalhub.rankers.recipes import Recipe
from evalhub.scores.charts import plot
from evalhub.scores.pages import ROWS_A_PAGE
from scoring import InputError

DOTS_SHOWN = 1000


@in_project("New ranker")
def new_ranker(request: Request, project: Project) -> HttpResponse:
    def train(name: str, **recipe: Any) -> HttpResponse:
        services.train(project, name, Recipe(**recipe))
        messages.info(request, f"{name} appears under Rankers once this job is done.")
        return redirect("admin:jobs_job_changelist")

    return form_page(
        request, RankerForm(project, request.POST or None), "New ranker", "Train", train
    )


def ranker_page(request: Request, ranker: int) -> HttpResponse:
    found = visible(request, Ranker, ranker)
    outputs = outputs_in(found.project)
    if request.method == "POST":
        found.require_role(request.user, Ranker.editor_role)
        submission = get_object_or_404(outputs, pk=posted_number(request, "submission"))
        if "evaluate" not in request.POST:
            return redirect("ranking", services.rank(found, submission)[0].pk)
        services.evaluate(found, submission)
        return redirect("ranker", ranker)
    related = ("submission__corpus", "submission__version__system")
    context = {
        "ranker": found,
        "may_edit": found.editable_by(request.user),
        "in_use": services.find_ranker(found.project, found.name),
        "outputs": outputs,
        "jobs": unsettled(found.project_id, "evaluate", ranker=ranker),
        "evaluations": [
            (one, evaluations.is_current(one))
            for one in found.evaluations.select_related(*related).defer("points")
        ],
        "rankings": list(
            map(rankings.as_it_stands, found.rankings.select_related(*related)[:ROWS_A_PAGE])
        ),
    }
    return page(request, "rankers/ranker.html", str(found), **context)


def evaluation_page(request: Request, evaluation: int) -> HttpResponse:
    found = visible(request, Evaluation, evaluation)
    result = found.result
    label = result["label"]
    pairs = list(zip(found.points["predicted"], found.points["actual"], strict=True))
    curve = [(point["documents"], point["vbleu_delta"]) for point in result["learning_curve"]]
    context = {
        "evaluation": found,
        "ranker": found.ranker,
        "result": result,
        "stale": "" if evaluations.is_current(found) else evaluations.STALE,
        "may_edit": found.editable_by(request.user),
        "rows": {
            "Constant": result["baseline"],
            str(found.ranker): result,
            "Oracle": result["oracle"],
        },
        "unusual": rankings.unusual(result["shifts"]) if result["shifts"] else "",
        "scatter": plot(
            f"Predicted {label}", f"Actual {label}", dots=pairs[:: len(pairs) // DOTS_SHOWN + 1]
        ),
        "curve": plot(f"Training {found.ranker.level}s", "Gain", line=curve, dots=curve),
    }
    return page(request, "rankers/evaluation.html", str(found), **context)


def delete_evaluation(request: Request, evaluation: int) -> HttpResponse:
    found = editable(request, Evaluation, evaluation)
    return deletion_page(request, Deletion(found), reverse("ranker", args=[found.ranker_id]))


def ranking_page(request: Request, ranking: int) -> HttpResponse:
    found = visible(request, Ranking, ranking)
    if request.method == "POST":
        found.require_role(request.user, Ranking.editor_role)
        rankings.set_rule(found, _posted_rule(found, request))
        return redirect("ranking", ranking)
    context = {
        "ranking": rankings.as_it_stands(found),
        "ranker": found.ranker,
        "may_edit": found.editable_by(request.user),
        "jobs": unsettled(found.ranker.project_id, "rank", ranking=ranking),
    }
    if found.complete:
        context |= _decision(found) | _documents(request, found)
        context["doubts"] = list(rankings.doubts_about(found))
    return page(request, "rankers/ranking.html", str(found), **context)


def _posted_rule(ranking: Ranking, request: Request) -> Rule:
    if "top" in request.POST:
        evaluation = None if rankings.has_lost_evidence(ranking) else ranking.rule.get("evaluation")
        return Rule(top=posted_number(request, "top"), evaluation=evaluation)
    form = PromiseForm(ranking.ranker, request.POST)
    if not form.is_valid():
        raise InputError("A promise needs a quality, a risk and a confidence, as numbers.")
    return Rule.of(form.cleaned_data)


def _decision(ranking: Ranking) -> dict[str, Any]:
    ranker = ranking.ranker
    points = ranking.trade_off
    line = [(point["top"], point["quality"]) for point in points if point["quality"] is not None]
    across = "Share of the batch accepted, %"
    up = f"Mean {ranker.summary['label']}"
    return {
        "top": max(1, round(100 * ranking.accepted / ranking.size)),
        "chart": line and plot(across, up, line=line, span=[0, 100]),
        "promise": PromiseForm(
            ranker, initial={k: v for k, v in ranking.rule.items() if v is not None}
        ),
    }


def _documents(request: Request, ranking: Ranking) -> dict[str, Any]:
    shown = Paginator(rankings.pageable(ranking), ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows = rankings.described(ranking, list(shown), shown.start_index())
    owners = rankings.document_numbers_of(ranking, [row["number"] for row in rows])
    return {"page": shown, "rows": rows, "owners": owners}


def review(request: Request, ranking: int) -> HttpResponse:
    found = editable(request, Ranking, ranking)

    def draft(**design: Any) -> HttpResponse:
        return redirect("campaign", services.review_rejected(found, **design).pk)

    form = ReviewForm(request.POST or None)
    return form_page(request, form, "Have the rejected judged", "Draft the campaign", draft)


urlpatterns = [
    route("ranker/new/", new_ranker, "new-ranker"),
    route("ranker/<int:ranker>/", ranker_page, "ranker"),
    route("evaluation/<int:evaluation>/", evaluation_page, "evaluation"),
    route("evaluation/<int:evaluation>/delete/", delete_evaluation, "delete-evaluation"),
    route("ranking/<int:ranking>/", ranking_page, "ranking"),
    route("ranking/<int:ranking>/review/", review, "review-ranking"),
]
