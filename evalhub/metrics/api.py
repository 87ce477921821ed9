from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.metrics import catalogue, services
from evalhub.metrics.models import ProjectMetric


class ProjectMetricSerializer(serializers.ModelSerializer):
    settings = serializers.DictField(read_only=True)
    cost = serializers.SerializerMethodField(
        help_text="free, model or paid. Null if it is imported, or its plug-in is not installed."
    )
    reads = serializers.SerializerMethodField(help_text="Of source, reference and glossary.")
    corpora = serializers.SerializerMethodField(help_text="Those that it is enabled on.")

    class Meta:
        model = ProjectMetric
        fields = ["id", "project", "name", "kind", "settings", "is_default"]
        fields += ["cost", "reads", "corpora"]

    def get_cost(self, metric: ProjectMetric) -> str | None:
        return metric.metric_class.cost if metric.metric_class else None

    def get_reads(self, metric: ProjectMetric) -> list[str]:
        computed = catalogue.create(metric)
        return sorted(computed.reads) if computed else []

    def get_corpora(self, metric: ProjectMetric) -> list[int]:
        return services.enabled_corpora(metric)


class AddedMetricSerializer(ProjectMetricSerializer):
    jobs = JobSerializer(many=True, read_only=True, help_text="Those that score the corpora.")

    class Meta(ProjectMetricSerializer.Meta):
        fields = [*ProjectMetricSerializer.Meta.fields, "jobs"]


class NewMetric(serializers.Serializer):
    project = EditableField(queryset=Project.objects.all())
    name = serializers.CharField(max_length=100)
    kind = serializers.CharField(help_text="One of those that `metrics/` lists.")
    settings = serializers.DictField(required=False, help_text="Those that the kind accepts.")
    corpora = serializers.ListField(
        child=EditableField(queryset=Corpus.objects.all()),
        required=False,
        help_text="Those to enable it on, and score.",
    )


class MetricCorpora(serializers.Serializer):
    corpora = serializers.ListField(
        child=EditableField(queryset=Corpus.objects.all()), allow_empty=False
    )


class ProjectMetricViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    """A project's built-in, plug-in and imported metrics."""

    queryset = ProjectMetric.objects.prefetch_related("choices", "project__corpora")
    serializer_class = ProjectMetricSerializer
    filterset_fields = ["project", "name"]
    deletion = services.Removal

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        if self.action == "list":  # a plug-in may have been installed since the last time
            projects = Project.objects.allowed(self.request.user)
            catalogue.store_defaults(projects.values_list("pk", flat=True))
        return super().filter_queryset(queryset)

    @extend_schema(request=NewMetric, responses={201: AddedMetricSerializer})
    def create(self, request: Request) -> Response:
        """Adding the same again only enables it. Another metric of that name is refused."""
        metric: Any
        metric, jobs = services.add(**validated(NewMetric, request))
        metric.jobs = jobs
        return Response(AddedMetricSerializer(metric).data, status.HTTP_201_CREATED)

    @extend_schema(request=MetricCorpora, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], pagination_class=None, filter_backends=[])
    def enable(self, request: Request, pk: str) -> Response:
        """Queue a job for each of the corpora's versions that has no current score by it."""
        return accepted(services.enable(self.get_object(), **validated(MetricCorpora, request)))

    @extend_schema(request=MetricCorpora, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], pagination_class=None, filter_backends=[])
    def disable(self, request: Request, pk: str) -> Response:
        """Hide its scores, and cancel its unfinished jobs. It queues none, so the list is empty."""
        services.disable(self.get_object(), **validated(MetricCorpora, request))
        return accepted([])
