"""The analysis pages of the console."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from evalhub.core.console import Request, editable, page, route, visible
from evalhub.corpora.exclusions import numbers_in
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import check_domain, documents_in
from evalhub.jobs.models import Job
from evalhub.scores import charts, details, results, services
from evalhub.systems.models import System
from evalhub.systems.services import submissions_of
from scoring import InputError

VERSIONS_SHOWN = 4
ROWS_A_PAGE = 50


def leaderboard(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found, metric = context["corpus"], context["metric"]
    board = results.leaderboard(found, metric.name, context["domain"], "newest" in request.GET)
    ranked = {entry["submission"] for entry in board["systems"] if entry["rank"]}
    spans = {pk: span for pk, span in charts.current_spans(board).items() if pk in ranked}
    context |= _table_context(board, context) | {"bars": charts.interval_bars(spans)}
    jobs = [job for job in services.latest_jobs(found) if job.state != Job.State.DONE]
    unscored = found.has_references and not all(entry["scores"] for entry in board["systems"])
    context["stale"] = (context["stale"] or unscored) and not any(
        j.state in Job.UNFINISHED for j in jobs
    )
    return page(request, "scores/leaderboard.html", found.name, jobs=jobs, **context)


def history(request: Request, system: int) -> HttpResponse:
    found = visible(request, System, system)
    corpora = list(Corpus.objects.filter(submissions__version__system=found).distinct())
    context: dict[str, Any] = {"system": found, "corpora": corpora}
    if corpora:
        chosen = {str(corpus.pk): corpus for corpus in corpora}.get(request.GET.get("corpus", ""))
        context |= corpus_context(request, (chosen or corpora[0]).pk)
        past = results.history(found, context["corpus"], context["metric"].name, context["domain"])
        context |= _table_context(past, context) | {"chart": charts.history_chart(past)}
    return page(request, "scores/history.html", found.name, **context)


def documents(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    context |= _choices(request, found)
    context |= _paged(request, documents_in(found, context["domain"]))
    context["rows"] = details.document_details(found, list(context["page"]), context["chosen"])
    return page(request, "scores/documents.html", found.name, **context)


def segments(request: Request, corpus: int, number: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    document = get_object_or_404(found.documents, number=number)
    context |= _choices(request, found) | _paged(request, document.segments())
    if (wanted := request.GET.get("segment", "")).isdecimal() and "page" not in request.GET:
        earlier = document.segments().filter(number__lt=int(wanted[:9])).count()
        context["page"] = context["page"].paginator.get_page(earlier // ROWS_A_PAGE + 1)
    context["reference_ids"] = dict(found.references.values_list("name", "pk"))
    context["rows"] = details.segment_details(found, list(context["page"]), context["chosen"])
    return page(request, "scores/segments.html", found.name, document=document, **context)


@require_POST
def rescore(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    if not services.queue_scoring(found):
        messages.info(request, "All scores are up to date.")
    return redirect("leaderboard", corpus)


@require_POST
def change_exclusions(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    try:
        exclude = numbers_in(found, request.POST.get("exclude", ""))
        include = numbers_in(found, request.POST.get("include", ""))
        change, _ = services.change_exclusions(found, exclude, include)
        messages.success(request, str(change))
    except InputError as error:
        messages.error(request, str(error))
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return HttpResponseRedirect(back)
    return redirect("references", corpus)


def corpus_context(request: Request, corpus: int) -> dict[str, Any]:
    found = visible(request, Corpus, corpus)
    check_domain(found, request.GET.get("domain", ""))
    return {
        "corpus": found,
        "metrics": services.metrics_for(found),
        "metric": services.metric_named(found, request.GET.get("metric")),
        "domain": request.GET.get("domain", ""),
        "may_edit": found.editable_by(request.user),
    }


def _table_context(table: results.Results, context: dict[str, Any]) -> dict[str, Any]:
    cells = [(name, cell) for entry in table["systems"] for name, cell in entry["scores"].items()]
    return {
        "results": table,
        "verdicts": results.verdicts(table, context["metric"].label),
        "signatures": {name: cell["signature"] for name, cell in cells if not cell["stale"]},
        "stale": any(cell["stale"] for _, cell in cells),
    }


def _choices(request: Request, corpus: Corpus) -> dict[str, Any]:
    """The versions to show side by side: those asked for, or else the newest few."""
    submissions, asked = list(submissions_of(corpus)), request.GET.getlist("submission")
    chosen = [submission for submission in submissions if str(submission.pk) in asked]
    chosen = chosen or submissions[-VERSIONS_SHOWN:]
    return {
        "submissions": submissions,
        "chosen": chosen,
        "names": [str(submission.version) for submission in chosen],
        "stale": services.lacks_scores(corpus, chosen),
    }


def _paged(request: Request, rows: Any) -> dict[str, Any]:
    return {"page": Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))}


urlpatterns = [
    route("corpus/<int:corpus>/", leaderboard, "leaderboard"),
    route("corpus/<int:corpus>/documents/", documents, "documents"),
    route("corpus/<int:corpus>/documents/<int:number>/", segments, "segments"),
    route("corpus/<int:corpus>/rescore/", rescore, "rescore"),
    route("corpus/<int:corpus>/exclusions/", change_exclusions, "exclusions"),
    route("system/<int:system>/", history, "history"),
]
