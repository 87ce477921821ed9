from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from sesame.views import LoginView

from evalhub import api
from evalhub.api_docs import EmptyRequests
from evalhub.core.console import site
from evalhub.operations.health import health

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index"), name="root"),
    path("healthz", health, name="health"),
    path("sign-in/", LoginView.as_view(), name="sign-in-link"),
    path("api/v1/", RedirectView.as_view(pattern_name="api-docs"), name="api-root"),
    path("api/v1/", include(api.urlpatterns())),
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
