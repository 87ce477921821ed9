from typing import Any

from django.http import StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.declared_fields import Declared
from evalhub.core.downloads import FILE, Downloads
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.exchange.transfer import download
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.jobs.models import Job
from evalhub.reports import alerts, files, services
from evalhub.reports.models import Channel, Notice, Report
from evalhub_client.operations.results import REPORT


class ReportSerializer(serializers.ModelSerializer):
    class Meta:
        model = Report
        fields = ["id", "project", "title", "scope", "summary", "sections", "created"]


class NewReport(Declared):
    options = REPORT
    project = EditableField(queryset=Project.objects.all())
    corpora = EditableField(queryset=Corpus.objects.all(), many=True, required=False)


class ReportQuery(serializers.Serializer):
    type = serializers.ChoiceField(list(files.TYPES), default="html")


class ReportFilter(filters.FilterSet):
    project = filters.NumberFilter()
    job = filters.NumberFilter(method="made_by", help_text="The one that made it.")

    def made_by(self, reports: Any, name: str, job: int) -> Any:
        arguments = Job.objects.filter(pk=job).values_list("arguments", flat=True).first()
        return reports.filter(request=(arguments or {}).get("request", ""))


class ReportViewSet(ScopedView, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet, Downloads):
    queryset = Report.objects.defer("html", "state")
    serializer_class = ReportSerializer
    filterset_class = ReportFilter

    @extend_schema(request=NewReport, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """On some corpora, or else on the whole project."""
        return accepted(services.request_report(**validated(NewReport, request)))

    @extend_schema(parameters=[ReportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        return download(
            files.report_file(self.get_object(), validated(ReportQuery, request)["type"])
        )


class NoticeSerializer(serializers.ModelSerializer):
    outdated = serializers.BooleanField(help_text="Of a regression that no longer holds.")

    class Meta:
        model = Notice
        fields = ["id", "project", "kind", "text", "path", "outdated", "created"]


class NoticeViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    """Every alert and report that has been announced."""

    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    filterset_fields = ["project", "kind"]

    def get_serializer(self, notices: Any = None, many: bool = False, **options: Any) -> Any:
        if notices:
            alerts.bring_up_to_date(notices if many else [notices])
        return super().get_serializer(notices, many=many, **options)


class RecipientSerializer(serializers.ModelSerializer):
    class Meta:
        model = Channel
        fields = ["id", "project", "name", "address", "alerts", "reports"]
        read_only_fields = ["project", "address"]


class NewRecipientSerializer(RecipientSerializer):
    project = EditableField(queryset=Project.objects.all())
    alerts = serializers.BooleanField(default=True)
    reports = serializers.BooleanField(default=True)
    secret = serializers.CharField(read_only=True, help_text="A webhook's, given this once.")

    class Meta:
        model = Channel
        fields = [*RecipientSerializer.Meta.fields, "secret"]


class RecipientViewSet(ScopedView, viewsets.ModelViewSet):
    queryset = Channel.objects.all()
    serializer_class = RecipientSerializer
    filterset_fields = ["project"]

    def get_serializer_class(self) -> Any:
        return NewRecipientSerializer if self.action == "create" else self.serializer_class

    def perform_create(self, serializer: Any) -> None:
        serializer.instance, secret = services.add_channel(**serializer.validated_data)
        vars(serializer.instance)["secret"] = secret

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        return accepted(services.send_test(self.get_object()))

    @extend_schema(request=None, responses={200: resolve_type_hint(dict[str, str])})
    @action(detail=True, methods=["post"], url_path="renew-secret")
    def renew_secret(self, request: Request, pk: str) -> Response:
        """A webhook's new `secret`, given this once. The old one signs nothing more."""
        return Response({"secret": services.renew_secret(self.get_object())})
