from collections.abc import Callable
from typing import Any

from django.db.models import Prefetch
from django.shortcuts import get_object_or_404
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.declared_fields import Declared
from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import ScopedView, paged, validated
from evalhub.corpora.columns import Counted
from evalhub.corpora.exclusions import as_ranges, numbers_in
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import documents_in, excluded_numbers
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.jobs.models import Job
from evalhub.scores import details, results, services
from evalhub.scores.models import ImportedMetric, Score, Total
from evalhub.scores.removal import MetricRemoval
from evalhub.systems.models import Submission, System
from evalhub.systems.services import find_submission, submissions_of
from evalhub_client.operations.results import LEADERBOARD, SCOPE
from scoring import metric_classes


class LeaderboardQuery(Declared):
    options = LEADERBOARD


class HistoryQuery(Declared):
    options = SCOPE
    corpus = serializers.IntegerField()


class RescoreRequest(serializers.Serializer):
    versions = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default all."
    )
    costly = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Of the metrics that run a model or make paid calls, only these. By default all.",
    )


class DetailsQuery(serializers.Serializer):
    submission = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Whose scores; all by default."
    )
    page = serializers.IntegerField(required=False)
    page_size = serializers.IntegerField(required=False)


class DocumentsQuery(DetailsQuery):
    domain = serializers.CharField(required=False)


class SegmentsQuery(DetailsQuery):
    document = serializers.IntegerField(required=False, help_text="The document's number.")


class ExclusionsRequest(serializers.Serializer):
    exclude = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=[],
        help_text="Segments' numbers from 1, or ranges such as 5-7.",
    )
    include = serializers.ListField(
        child=serializers.CharField(allow_blank=True), default=[], help_text="To score again."
    )


class ExclusionsSerializer(serializers.Serializer):
    excluded = serializers.ListField(child=serializers.IntegerField(), help_text="All that are.")
    ranges = serializers.CharField(allow_blank=True, help_text="The same, as in 1, 5-7.")
    changed = serializers.IntegerField()
    jobs = JobSerializer(many=True, help_text="Those that score the corpus again.")


class CorpusResultsViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    filter_backends: list[Any] = []

    @extend_schema(
        parameters=[LeaderboardQuery], responses={200: resolve_type_hint(results.Results)}
    )
    @action(detail=True)
    def leaderboard(self, request: Request, pk: str) -> Response:
        """Every version's scores, best first, each compared with the version before it."""
        corpus = self.get_object()
        return Response(results.leaderboard(corpus, **validated(LeaderboardQuery, request)))

    @extend_schema(parameters=[DocumentsQuery], responses={200: paged(details.DocumentDetail)})
    @action(detail=True)
    def documents(self, request: Request, pk: str) -> Response:
        corpus = self.get_object()
        query = validated(DocumentsQuery, request)
        rows = documents_in(corpus, query.get("domain", ""))
        return self._page(details.document_details, corpus, rows, query)

    @extend_schema(parameters=[SegmentsQuery], responses={200: paged(details.SegmentDetail)})
    @action(detail=True)
    def segments(self, request: Request, pk: str) -> Response:
        corpus = self.get_object()
        query = validated(SegmentsQuery, request)
        rows: Any = Counted(corpus.segments.all(), corpus.segment_count)
        if "document" in query:
            rows = get_object_or_404(corpus.documents, number=query["document"]).segments()
        return self._page(details.segment_details, corpus, rows, query)

    @extend_schema(request=RescoreRequest, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], pagination_class=None)
    def rescore(self, request: Request, pk: str) -> Response:
        """Queue a job for each submission whose scores are stale or missing."""
        corpus = self.get_object()
        given = validated(RescoreRequest, request)
        chosen = [find_submission(corpus, name) for name in given.get("versions", ())]
        return accepted(services.queue_scoring(corpus, chosen or None, given.get("costly")))

    @extend_schema(methods=["get"], responses=ExclusionsSerializer)
    @extend_schema(methods=["post"], request=ExclusionsRequest, responses=ExclusionsSerializer)
    @action(detail=True, methods=["get", "post"], pagination_class=None)
    def exclusions(self, request: Request, pk: str) -> Response:
        """The segments that are kept out of scores. POST excludes more, or includes some again."""
        corpus = self.get_object()
        outcome: dict[str, Any] = {"changed": 0, "jobs": []}
        if request.method == "POST":
            given = validated(ExclusionsRequest, request)
            numbers = {name: numbers_in(corpus, ",".join(parts)) for name, parts in given.items()}
            change, outcome["jobs"] = services.change_exclusions(corpus, **numbers)
            outcome["changed"] = change.changed
        excluded = excluded_numbers(corpus)
        outcome |= {"excluded": excluded.tolist(), "ranges": as_ranges(excluded)}
        return Response(ExclusionsSerializer(outcome).data)

    @extend_schema(responses=JobSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def scoring(self, request: Request, pk: str) -> Response:
        """The latest scoring jobs of its versions, but for those that are done."""
        jobs = services.latest_jobs(self.get_object())
        undone = [job for job in jobs if job.state != Job.State.DONE]
        return Response(JobSerializer(undone, many=True).data)

    def _page(self, describe: Callable, corpus: Corpus, rows: Any, query: dict) -> Response:
        submissions = submissions_of(corpus)
        if wanted := query.get("submission"):
            submissions = submissions.filter(pk__in=wanted)
        described = describe(corpus, self.paginate_queryset(rows), list(submissions))
        return self.get_paginated_response(described)


class SystemResultsViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = System.objects.all()
    filter_backends: list[Any] = []

    @extend_schema(parameters=[HistoryQuery], responses={200: resolve_type_hint(results.Results)})
    @action(detail=True)
    def history(self, request: Request, pk: str) -> Response:
        """The system's scores on one corpus, oldest version first."""
        system = self.get_object()
        query = validated(HistoryQuery, request)
        corpus = get_object_or_404(system.project.corpora, pk=query.pop("corpus"))
        return Response(results.history(system, corpus, **query))


class TermsViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Submission.objects.all()
    filter_backends: list[Any] = []
    pagination_class = None

    @extend_schema(request=None, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], url_path="set-terms", url_name="set")
    def set_terms(self, request: Request, pk: str) -> Response:
        """Hold all of the corpus's versions to this one's glossary, for the metric terms."""
        return accepted(services.set_terms(self.get_object()))

    @extend_schema(responses={200: resolve_type_hint(results.Results)})
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        """Its own row of its system's history."""
        submission = self.get_object()
        system = submission.version.system
        return Response(results.history(system, submission.corpus, submission=submission.pk))


class TotalSerializer(serializers.ModelSerializer):
    class Meta:
        model = Total
        fields = ["domain", "value", "low", "high", "segments", "resampled", "few_documents"]


class ScoreSerializer(serializers.ModelSerializer):
    notes = serializers.ListField(child=serializers.CharField())
    totals = TotalSerializer(many=True)

    class Meta:
        model = Score
        fields = ["id", "submission", "metric", "signature", "inputs", "notes", "created", "totals"]


class ScoreViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    """Every score ever made, by corpus and domain, with those that later inputs have replaced."""

    queryset = Score.objects.filter(complete=True).prefetch_related(
        Prefetch("totals", Total.objects.defer("units"))
    )
    serializer_class = ScoreSerializer
    filterset_fields = ["submission", "submission__corpus", "metric"]


class ImportedMetricSerializer(serializers.ModelSerializer):
    class Meta:
        model = ImportedMetric
        fields = ["id", "corpus", "name", "higher_is_better", "reads_reference"]
        read_only_fields = ["corpus", "name"]

    def update(self, instance: ImportedMetric, validated_data: dict[str, Any]) -> ImportedMetric:
        if "reads_reference" in validated_data:
            services.set_reads_reference(instance, validated_data.pop("reads_reference"))
        updated: ImportedMetric = super().update(instance, validated_data)
        return updated


class ImportedMetricViewSet(
    ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet
):
    """One is made by its first import of scores."""

    queryset = ImportedMetric.objects.all()
    serializer_class = ImportedMetricSerializer
    filterset_fields = ["corpus", "name"]
    deletion = MetricRemoval


class MetricSerializer(serializers.Serializer):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    description = serializers.CharField()
    higher_is_better = serializers.BooleanField()


class MetricViewSet(viewsets.ViewSet):
    serializer_class = MetricSerializer

    def list(self, request: Request) -> Response:
        return Response(
            MetricSerializer([cls() for cls in metric_classes().values()], many=True).data
        )
