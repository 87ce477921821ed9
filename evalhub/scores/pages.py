"""The analysis pages of the console."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from evalhub.core.console import Request, editable, page, route, visible
from evalhub.corpora.exclusions import numbers_in
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import check_domain, documents_in
from evalhub.jobs.models import Job
from evalhub.scores import charts, details, results, services, verdicts
from evalhub.scores.table import ScoreTable
from evalhub.systems.models import Submission, System
from evalhub.systems.services import submissions_of
from scoring import InputError, Metric

VERSIONS_SHOWN = 4
ROWS_A_PAGE = 50
VERDICTS_SHOWN = 25
COLUMNS_SHOWN = 5
_USUAL_COLUMNS = ("chrf", "bleu", "ter", "terms", "ltv-f")
_RARE_COLUMNS = ("chrf++", "ltv-p", "ltv-r")


def leaderboard(request: Request, corpus: int) -> HttpResponse:
    found = visible(request, Corpus, corpus)
    table = ScoreTable(found, submissions_of(found), *_metric_and_domain(request))
    rows = table.ranked("newest" in request.GET)
    shown = _page_of(request, rows)
    context = _table_context(request, table, rows, list(shown))
    ranked = [entry for entry in context["results"]["systems"] if entry["rank"]]
    context["bars"] = charts.interval_bars(charts.current_spans(ranked, table.metric.name))
    jobs = [job for job in services.latest_jobs(found) if job.state != Job.State.DONE]
    if any(job.state in Job.UNFINISHED for job in jobs):
        context["stale"] = []
    return page(request, "scores/leaderboard.html", found.name, jobs=jobs, page=shown, **context)


def history(request: Request, system: int) -> HttpResponse:
    """The chart has every version. The table's first page has the latest."""
    found = visible(request, System, system)
    corpora = list(Corpus.objects.filter(submissions__version__system=found).distinct())
    context: dict[str, Any] = {"system": found, "corpora": corpora}
    if corpora:
        by_id = {str(corpus.pk): corpus for corpus in corpora}
        corpus = by_id.get(request.GET.get("corpus", ""), corpora[0])
        table = results.history_table(found, corpus, *_metric_and_domain(request))
        shown = _page_of(request, table.submissions[::-1])
        context |= _table_context(request, table, table.submissions, list(shown)[::-1])
        points = table.entries(table.submissions, [table.metric.name])
        context |= {"page": shown, "chart": charts.history_chart(points, table.metric)}
    return page(request, "scores/history.html", found.name, **context)


def documents(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    context |= _choices(request, found)
    shown = _page_of(request, documents_in(found, context["domain"]))
    rows = details.document_details(
        found, list(shown), context["chosen"], metric=context["metric"].name
    )
    return page(request, "scores/documents.html", found.name, page=shown, rows=rows, **context)


def segments(request: Request, corpus: int, number: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    document = get_object_or_404(found.documents, number=number)
    context |= _choices(request, found)
    shown = _page_of(request, document.segments())
    if (wanted := request.GET.get("segment", "")).isdecimal() and "page" not in request.GET:
        earlier = document.segments().filter(number__lt=int(wanted[:9])).count()
        shown = shown.paginator.get_page(earlier // ROWS_A_PAGE + 1)
    context["reference_ids"] = dict(found.references.values_list("name", "pk"))
    context["rows"] = details.segment_details(
        found, list(shown), context["chosen"], metric=context["metric"].name
    )
    context |= {"document": document, "page": shown}
    return page(request, "scores/segments.html", found.name, **context)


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
    name, domain = _metric_and_domain(request)
    check_domain(found, domain)
    metric = services.metric_named(found, name)
    return _filters(request, found, services.metrics_for(found), metric)


def _filters(
    request: Request, corpus: Corpus, metrics: dict[str, Metric], metric: Metric
) -> dict[str, Any]:
    return {
        "corpus": corpus,
        "metrics": metrics,
        "metric": metric,
        "domain": request.GET.get("domain", ""),
        "may_edit": corpus.editable_by(request.user),
    }


def _metric_and_domain(request: Request) -> tuple[str | None, str]:
    return request.GET.get("metric"), request.GET.get("domain", "")


def _table_context(
    request: Request, table: ScoreTable, rows: list[Submission], shown: list[Submission]
) -> dict[str, Any]:
    """`shown` are those of the `rows` that this page has. Only the chosen metric is tested."""
    found = table.results(shown, test_all=False)
    cells = [(name, cell) for entry in found["systems"] for name, cell in entry["scores"].items()]
    judged = [entry["judged"] for entry in found["systems"] if entry["judged"]]
    return _filters(request, table.corpus, table.metrics, table.metric) | {
        "results": found,
        "criterion": table.criterion,
        "is_judged_lower_better": any(not one["higher_is_better"] for one in judged),
        "verdicts": _verdicts(request, table, rows),
        "signatures": {name: cell["signature"] for name, cell in cells if not cell["stale"]},
        "columns": _columns(request, table, {name for name, _ in cells}),
        "stale": services.metrics_behind(table.corpus, rows),
    }


def _columns(request: Request, table: ScoreTable, scored: set[str]) -> dict[str, Metric]:
    """Those that were ticked or, until some are, the project's own and then the usual ones."""
    wanted = request.GET.getlist("column")
    if not wanted:
        own = [name for name in table.metrics if name not in _USUAL_COLUMNS + _RARE_COLUMNS]
        wanted = [name for name in [table.metric.name, *own, *_USUAL_COLUMNS] if name in scored]
        wanted = list(dict.fromkeys(wanted))[:COLUMNS_SHOWN]
    shown = {table.metric.name, *wanted}
    return {name: metric for name, metric in table.metrics.items() if name in shown}


def _verdicts(
    request: Request, table: ScoreTable, rows: list[Submission]
) -> list[tuple[str, str, str]]:
    """On the systems that changed last, whichever page their newest versions are on."""
    newest = table.totals.newest & table.totals.previous.keys()
    changed = [one for one in table.submissions if one.pk in newest]
    latest = set(changed[-VERDICTS_SHOWN:])
    metric = [table.metric.name]
    asked = request.GET.get("metric", "")
    return [
        (verdict["change"], verdict["sentence"], verdicts.comparison_query(entry, asked))
        for entry in table.entries([one for one in rows if one in latest], metric, tested=metric)
        if (verdict := entry["verdict"])
    ]


def _choices(request: Request, corpus: Corpus) -> dict[str, Any]:
    """The versions to show side by side: those asked for, or else the newest few."""
    submissions = list(submissions_of(corpus))
    asked = request.GET.getlist("submission")
    chosen = [submission for submission in submissions if str(submission.pk) in asked]
    chosen = chosen or submissions[-VERSIONS_SHOWN:]
    return {
        "submissions": submissions,
        "chosen": chosen,
        "names": [str(submission.version) for submission in chosen],
        "stale": services.metrics_behind(corpus, chosen),
    }


def _page_of(request: Request, rows: Any) -> Page:
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


urlpatterns = [
    route("corpus/<int:corpus>/", leaderboard, "leaderboard"),
    route("corpus/<int:corpus>/documents/", documents, "documents"),
    route("corpus/<int:corpus>/documents/<int:number>/", segments, "segments"),
    route("corpus/<int:corpus>/rescore/", rescore, "rescore"),
    route("corpus/<int:corpus>/exclusions/", change_exclusions, "exclusions"),
    route("system/<int:system>/", history, "history"),
]
