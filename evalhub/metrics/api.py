from typing import Any

from django.db.models import QuerySet
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project, Role
from evalhub.core.declared_fields import Declared
from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.metrics import catalogue, primary, services
from evalhub.metrics.models import ProjectMetric
from evalhub.scores.fitted import Fitted
from evalhub_client.operations.metrics import ADD_METRIC, CHOOSE_PRIMARY


class ProjectMetricSerializer(serializers.ModelSerializer):
    settings = serializers.DictField(read_only=True)
    cost = serializers.SerializerMethodField(
        help_text="free, model or paid. Null if it is imported, or its plug-in is not installed."
    )
    reads = serializers.SerializerMethodField(help_text="Of source, reference and glossary.")
    corpora = serializers.SerializerMethodField(help_text="Those that it is enabled on.")
    fit = serializers.SerializerMethodField(help_text="A fitted one's model, and how good it is.")

    class Meta:
        model = ProjectMetric
        fields = ["id", "project", "name", "kind", "settings", "is_default"]
        fields += ["cost", "reads", "corpora", "fit"]

    def get_fit(self, metric: ProjectMetric) -> dict[str, Any] | None:
        return {"summary": Fitted(metric).summary, **metric.fit} if metric.is_fitted else None

    def get_cost(self, metric: ProjectMetric) -> str | None:
        if metric.is_fitted:
            return Fitted.cost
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


class NewMetric(Declared):
    options = ADD_METRIC
    project = EditableField(queryset=Project.objects.all())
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
    """A project's built-in, plug-in, imported and fitted metrics."""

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


class PrimaryQuery(serializers.Serializer):
    project = EditableField(Role.VIEWER, queryset=Project.objects.all())


class NewPrimary(Declared):
    options = CHOOSE_PRIMARY
    project = EditableField(queryset=Project.objects.all())
    corpora = serializers.ListField(
        child=EditableField(queryset=Corpus.objects.all()),
        required=False,
        help_text="With none, it is chosen for the project.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Or `corpus`, for `corpora`, would change the whole project."""
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return attrs


_ALL_IN_EFFECT = resolve_type_hint(list[primary.InEffect])


class PrimaryMeasureViewSet(viewsets.ViewSet):
    """What each of a project's corpora goes by, and why."""

    @extend_schema(parameters=[PrimaryQuery], responses={200: resolve_type_hint(primary.InEffect)})
    def list(self, request: Request) -> Response:
        return _in_effect(validated(PrimaryQuery, request)["project"])

    @extend_schema(request=NewPrimary, responses={200: _ALL_IN_EFFECT})
    def create(self, request: Request) -> Response:
        given = validated(NewPrimary, request)
        primary.choose(**given)
        return _in_effect(given["project"])


def _in_effect(project: Project) -> Response:
    return Response([primary.in_effect(corpus) for corpus in project.corpora.all()])
