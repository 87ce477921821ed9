"""The API's paths. Views are named as text, so that a local command loads only those it calls."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from django.urls import Resolver404, ResolverMatch, URLPattern, URLResolver
from django.urls.resolvers import RoutePattern
from django.utils.module_loading import import_string
from rest_framework.routers import SimpleRouter


class Endpoint(NamedTuple):
    prefix: str
    viewset: str
    basename: str | None = None


ENDPOINTS = [
    Endpoint("lookup", "lookup.LookupViewSet", "lookup"),
    Endpoint("projects", "accounts.api.ProjectViewSet"),
    Endpoint("members", "accounts.api.MemberViewSet"),
    Endpoint("users", "accounts.api.UserViewSet"),
    Endpoint("tokens", "accounts.api.TokenViewSet"),
    Endpoint("jobs", "jobs.api.JobViewSet"),
    Endpoint("corpora", "scores.api.CorpusResultsViewSet", "corpus-results"),
    Endpoint("corpora", "judging.api.CorpusJudgmentsViewSet", "corpus-judging"),
    Endpoint("corpora", "comparing.api.ComparisonViewSet", "corpus-comparing"),
    Endpoint("corpora", "calibration.api.CalibrationViewSet", "corpus-calibration"),
    Endpoint("corpora", "api_with_files.CorpusViewSet"),
    Endpoint("references", "api_with_files.ReferenceViewSet"),
    Endpoint("corrections", "corpora.api.CorrectionViewSet"),
    Endpoint("systems", "systems.api.SystemViewSet"),
    Endpoint("systems", "scores.api.SystemResultsViewSet", "system-results"),
    Endpoint("versions", "systems.api.VersionViewSet"),
    Endpoint("submissions", "scores.api.TermsViewSet", "terms"),
    Endpoint("submissions", "api_with_files.SubmissionViewSet"),
    Endpoint("campaigns", "judging.api.CampaignViewSet"),
    Endpoint("judgment-imports", "judging.api.JudgmentImportViewSet"),
    Endpoint("judges", "judging.api.JudgeViewSet"),
    Endpoint("rankers", "rankers.api.RankerViewSet"),
    Endpoint("rankers", "engines.api.RankerInputsViewSet", "ranker-inputs"),
    Endpoint("evaluations", "rankers.api.EvaluationViewSet"),
    Endpoint("rankings", "api_with_files.RankingViewSet"),
    Endpoint("engines", "engines.api.EngineViewSet"),
    Endpoint("schedules", "schedules.api.ScheduleViewSet"),
    Endpoint("runs", "schedules.api.RunViewSet"),
    Endpoint("reports", "reports.api.ReportViewSet"),
    Endpoint("notices", "reports.api.NoticeViewSet"),
    Endpoint("recipients", "reports.api.RecipientViewSet"),
    Endpoint("changes", "accounts.api.ChangeViewSet"),
    Endpoint("scores", "scores.api.ScoreViewSet"),
    Endpoint("imported-metrics", "scores.api.ImportedMetricViewSet"),
    Endpoint("project-metrics", "metrics.api.ProjectMetricViewSet"),
    Endpoint("primary-measures", "metrics.api.PrimaryMeasureViewSet", "primary"),
    Endpoint("fits", "calibration.api.FitViewSet", "fit"),
    Endpoint("metrics", "scores.api.MetricViewSet", "metric"),
]


def urlpatterns() -> list[URLPattern | URLResolver]:
    return [pattern for endpoint in ENDPOINTS for pattern in _patterns_of(endpoint)]


def resolve(route: str) -> ResolverMatch:
    """Of a path such as `corpora/1/leaderboard/`."""
    for endpoint in ENDPOINTS:
        if route.startswith(f"{endpoint.prefix}/"):
            with suppress(Resolver404):
                return URLResolver(RoutePattern(""), _patterns_of(endpoint)).resolve(route)
    raise Resolver404(route)


@cache
def _patterns_of(endpoint: Endpoint) -> list[URLPattern | URLResolver]:
    router = SimpleRouter()
    viewset = import_string(f"evalhub.{endpoint.viewset}")
    router.register(endpoint.prefix, viewset, endpoint.basename)
    return list(router.urls)
