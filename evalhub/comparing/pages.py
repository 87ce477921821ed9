"""The console's comparison page."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpResponse

from evalhub.comparing import results, segments
from evalhub.comparing.texts import VersionPair, pair_named
from evalhub.core.console import Request, page, route
from evalhub.scores.pages import corpus_context
from evalhub.scores.services import metrics_behind
from evalhub.systems.services import submissions_of
from evalhub_client.figures import rough_digits
from scoring import Metric
from scoring.checks.faults import FAULTS

SEGMENTS_A_PAGE = 25


def compare(request: Request, corpus: int) -> HttpResponse:
    context = corpus_context(request, corpus)
    found = context["corpus"]
    if versions := [submission.version for submission in submissions_of(found)]:
        earlier = [one for one in versions[:-1] if one.system == versions[-1].system]
        old = request.GET.get("old") or str(earlier[-1] if earlier else versions[0])
        new = request.GET.get("new") or str(versions[-1])
        pair = pair_named(found, old, new, request.GET.get("metric", ""))
        comparison, jobs = results.question(pair, context["metrics"]).answer_at_once()
        context |= {"versions": versions, "pair": pair, "criterion": pair.criterion, "jobs": jobs}
        context["stale"] = metrics_behind(found, [pair.old, pair.new])
        if comparison:
            context |= _details(request, pair, comparison)
    return page(request, "comparing/compare.html", found.name, **context)


def _details(request: Request, pair: VersionPair, comparison: results.Comparison) -> dict[str, Any]:
    wanted = segments.Filter.of(request.GET)
    numbers = segments.matching(pair, wanted)
    shown = Paginator(numbers, SEGMENTS_A_PAGE).get_page(request.GET.get("page"))
    return {
        "comparison": comparison,
        "charts": _charts(comparison, pair.metric),
        "faults": {name: FAULTS[name] for name in pair.checks},
        "filter": wanted,
        "unfiltered": urlencode({name: comparison[name] for name in ("old", "new", "metric")}),
        "page": shown,
        "segments": segments.described(pair, list(shown)),
    }


def _charts(comparison: results.Comparison, metric: Metric) -> list[dict[str, Any]]:
    """Each under the name of the filter that lists a bar's segments."""
    sign = 1 if metric.higher_is_better else -1
    by_metric = partial(_chart, sign=sign, digits=rough_digits(metric.digits, metric.scale))
    by_length = f"{metric.label} by the reference's length in words"
    accuracy = "Word accuracy (F) by how often the references use the word"
    charts = {
        "domain": by_metric(f"{metric.label} by domain", comparison["domains"]),
        "length": by_metric(by_length, comparison["lengths"]),
        "frequency": _chart(accuracy, comparison["frequencies"], sign=1, digits=1),
        "document": by_metric("Documents that changed most", comparison["documents"]),
    }
    return [chart | {"filter": name} for name, chart in charts.items()]


def _chart(title: str, parts: Sequence[results.Part], sign: int, digits: int) -> dict[str, Any]:
    """A bar for each part's difference, from the middle, in percent of the width."""
    widest = max((abs(part["delta"]) for part in parts), default=0) or 1
    sizes = [round(48 * part["delta"] / widest, 1) for part in parts]
    bars = [
        {
            **part,
            "x": 50 + min(size, 0),
            "width": abs(size),
            "look": "better" if size * sign > 0 else "worse",
        }
        for part, size in zip(parts, sizes, strict=True)
    ]
    return {"title": title, "bars": bars, "digits": digits}


urlpatterns = [route("corpus/<int:corpus>/compare/", compare, "compare")]
