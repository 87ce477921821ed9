from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter
from sesame.views import LoginView

from evalhub.accounts import api as accounts
from evalhub.api_docs import EmptyRequests
from evalhub.calibration import api as calibration
from evalhub.comparing import api as comparing
from evalhub.core.console import site
from evalhub.corpora import api as corpora
from evalhub.engines import api as engines
from evalhub.exchange import api as exchange
from evalhub.jobs import api as jobs
from evalhub.judging import api as judging
from evalhub.metrics import api as metrics
from evalhub.operations.health import health
from evalhub.rankers import api as rankers
from evalhub.reports import api as reports
from evalhub.schedules import api as schedules
from evalhub.scores import api as scores
from evalhub.systems import api as systems

admin.autodiscover()

api = SimpleRouter()
api.register("projects", accounts.ProjectViewSet)
api.register("members", accounts.MemberViewSet)
api.register("users", accounts.UserViewSet)
api.register("tokens", accounts.TokenViewSet)
api.register("jobs", jobs.JobViewSet)
api.register("corpora", exchange.CorpusViewSet)
api.register("corpora", scores.CorpusResultsViewSet, "corpus-results")
api.register("references", exchange.ReferenceViewSet)
api.register("corrections", corpora.CorrectionViewSet)
api.register("systems", systems.SystemViewSet)
api.register("systems", scores.SystemResultsViewSet, "system-results")
api.register("versions", systems.VersionViewSet)
api.register("submissions", exchange.SubmissionViewSet)
api.register("submissions", scores.TermsViewSet, "terms")
api.register("campaigns", judging.CampaignViewSet)
api.register("judgment-imports", judging.JudgmentImportViewSet)
api.register("judges", judging.JudgeViewSet)
api.register("corpora", judging.CorpusJudgmentsViewSet, "corpus-judging")
api.register("corpora", comparing.ComparisonViewSet, "corpus-comparing")
api.register("corpora", calibration.CalibrationViewSet, "corpus-calibration")
api.register("rankers", rankers.RankerViewSet)
api.register("evaluations", rankers.EvaluationViewSet)
api.register("rankings", exchange.RankingViewSet)
api.register("engines", engines.EngineViewSet)
api.register("schedules", schedules.ScheduleViewSet)
api.register("runs", schedules.RunViewSet)
api.register("reports", reports.ReportViewSet)
api.register("notices", reports.NoticeViewSet)
api.register("recipients", reports.RecipientViewSet)
api.register("changes", accounts.ChangeViewSet)
api.register("scores", scores.ScoreViewSet)
api.register("imported-metrics", scores.ImportedMetricViewSet)
api.register("project-metrics", metrics.ProjectMetricViewSet)
api.register("metrics", scores.MetricViewSet, "metric")

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index"), name="root"),
    path("healthz", health, name="health"),
    path("sign-in/", LoginView.as_view(), name="sign-in-link"),
    path("api/v1/", RedirectView.as_view(pattern_name="api-docs"), name="api-root"),
    path("api/v1/", include(api.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", SpectacularSwaggerSplitView.as_view(url_name="docs-schema"), name="api-docs"),
    path(
        "api/docs/schema/",
        SpectacularAPIView.as_view(generator_class=EmptyRequests),
        name="docs-schema",
    ),
    path("", include("evalhub.jobs.admin")),
    path("", include("evalhub.corpora.pages")),
    path("", include("evalhub.scores.pages")),
    path("", include("evalhub.metrics.pages")),
    path("", include("evalhub.judging.pages")),
    path("", include("evalhub.judging.session.views")),
    path("", include("evalhub.comparing.pages")),
    path("", include("evalhub.calibration.pages")),
    path("", include("evalhub.rankers.pages")),
    path("", include("evalhub.exchange.pages")),
    path("", include("evalhub.accounts.pages")),
    path("", include("evalhub.engines.admin")),
    path("", include("evalhub.reports.admin")),
    path("", include("evalhub.schedules.admin")),
    path("admin/", site.urls),
]
