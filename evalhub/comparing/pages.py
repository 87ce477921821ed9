"""The console's comparison page."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse

from evalhub.accounts.console import Request, page, route
from evalhub.comparing import results, segments
from evalhub.comparing.texts import texts_named
from evalhub.scores.pages import corpus_context
from evalhub.scores.services import lacks_scores
from evalhub.systems.services import submissions_of
from scoring.comparison.faults import FAULTS

SEGMENTS_A_PAGE = 25


def compare(request: Request, corpus: int) -> HttpResponse:
    context, query = corpus_context(request, corpus), request.GET
    found, submissions = context["corpus"], list(submissions_of(context["corpus"]))
    context["versions"] = [str(submission.version) for submission in submissions]
    if submissions:
        newest = submissions[-1].version
        earlier = [s.version for s in submissions[:-1] if s.version.system == newest.system]
        old = earlier[-1] if earlier else submissions[0].version
        texts = texts_named(
            found,
            query.get("old") or str(old),
            query.get("new") or str(newest),
            context["metric"].name,
        )
        rows = segments.matching_rows(
            texts, query.get("show", "changed"), query.get("search", ""), context["domain"]
        )
        shown, comparison = (
            Paginator(rows, SEGMENTS_A_PAGE).get_page(query.get("page")),
            results.compare(texts),
        )
        context |= {
            "comparison": comparison,
            "page": shown,
            "faults": FAULTS,
            "charts": _charts(comparison, texts.metric),
        }
        context |= {
            "segments": [segments.described(texts, row) for row in shown],
            "stale": lacks_scores(found, texts.sides),
        }
    return page(request, "comparing/compare.html", found.name, **context)


def _charts(comparison: results.Comparison, metric: Any) -> list[dict[str, Any]]:
    sign = 1 if metric.higher_is_better else -1
    return [
        _chart(f"{metric.label} by domain", comparison["domains"], sign),
        _chart(f"{metric.label} by the reference's length in words", comparison["lengths"], sign),
        _chart(
            "Word accuracy (F) by how often the references use the word",
            comparison["frequencies"],
            1,
        ),
        _chart("Documents that changed most", comparison["documents"], sign),
    ]


def _chart(title: str, parts: Sequence[results.Part], sign: int) -> dict[str, Any]:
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
    return {"title": title, "bars": bars}


urlpatterns = [route("corpus/<int:corpus>/compare/", compare, "compare")]
