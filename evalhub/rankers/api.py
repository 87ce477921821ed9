from typing import Any

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.declared_fields import Declared
from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import EditableField, ScopedView, paged, validated
from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.judging.api import CampaignSerializer
from evalhub.rankers import evaluations, live, rankings, services
from evalhub.rankers.decisions import Rule
from evalhub.rankers.models import Evaluation, Ranker, Ranking
from evalhub.rankers.recipes import Recipe
from evalhub.systems.models import Submission
from evalhub_client.operations.judging import REVIEW_REJECTED
from evalhub_client.operations.ranking import RULE, TRAIN


def _segments(**options: Any) -> serializers.ListField:
    text = serializers.CharField(allow_blank=True, max_length=SEGMENT_CHARACTERS)
    return serializers.ListField(child=text, min_length=1, max_length=live.MAX_SEGMENTS, **options)


class RankerSerializer(serializers.ModelSerializer):
    class Meta:
        model = Ranker
        exclude = ["request", "file", "model_files"]


class NewRanker(Declared):
    options = TRAIN
    project = EditableField(queryset=Project.objects.all())


class RuleSerializer(Declared):
    """One of `top`, `threshold` and `quality`. The default is the top 25%."""

    options = RULE
    evaluation = serializers.IntegerField(required=False, help_text="To calibrate on.")


class LiveDocument(serializers.Serializer):
    name = serializers.CharField(required=False)
    source = _segments()  # type: ignore[assignment]
    translation = _segments()
    pseudo_references = serializers.DictField(child=_segments(), required=False)
    back_translation = _segments(required=False)
    features = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()), required=False
    )


class LiveRequest(RuleSerializer):
    documents = serializers.ListField(child=LiveDocument(), min_length=1, max_length=1000)


class RankerViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    queryset = Ranker.objects.all()
    serializer_class = RankerSerializer
    filterset_fields = ["project", "name", "version", "promoted"]

    @extend_schema(request=NewRanker, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Train a ranker, or a new version of one."""
        given = validated(NewRanker, request)
        return accepted(services.train(given.pop("project"), given.pop("name"), Recipe(**given)))

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retrain(self, request: Request, pk: str) -> Response:
        """Train a new version on today's data. It takes over only if it is better."""
        return accepted(services.retrain(self.get_object()))

    @extend_schema(request=LiveRequest, responses={200: resolve_type_hint(live.Answer)})
    @action(detail=True, methods=["post"], permission_classes=[permissions.IsAuthenticated])
    def rank(self, request: Request, pk: str) -> Response:
        """Rank a few documents at once. Nothing is stored, so a read-only token may ask."""
        ranker = self.get_object()
        given = validated(LiveRequest, request)
        return Response(live.rank(ranker, given.pop("documents"), Rule.of(given)))


class Subject(serializers.Serializer):
    ranker = EditableField(queryset=Ranker.objects.all())
    submission = EditableField(queryset=Submission.objects.all())


class EvaluationSerializer(serializers.ModelSerializer):
    stale = serializers.SerializerMethodField(help_text=evaluations.STALE)
    notes = serializers.SerializerMethodField()

    class Meta:
        model = Evaluation
        exclude = ["inputs"]

    def get_notes(self, evaluation: Evaluation) -> list[str]:
        shifts = evaluation.result["shifts"]
        return [rankings.unusual(shifts)] if shifts else []

    def get_stale(self, evaluation: Evaluation) -> bool:
        return not evaluations.is_current(evaluation)


class ListedEvaluationSerializer(EvaluationSerializer):
    class Meta:
        model = Evaluation
        exclude = ["inputs", "points"]


class EvaluationViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    queryset = Evaluation.objects.defer("points")
    filterset_fields = ["ranker", "submission"]

    def get_serializer_class(self) -> type[serializers.ModelSerializer]:
        return ListedEvaluationSerializer if self.action == "list" else EvaluationSerializer

    @extend_schema(request=Subject, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(services.evaluate(**validated(Subject, request)))


class RankingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Ranking
        exclude = ["inputs"]

    def to_representation(self, ranking: Ranking) -> dict[str, Any]:
        return super().to_representation(rankings.as_it_stands(ranking))


class CheckedRankingSerializer(RankingSerializer):
    doubts = serializers.SerializerMethodField(help_text="What has changed since it was made.")
    ranker_name = serializers.CharField(source="ranker", read_only=True)
    level = serializers.CharField(source="ranker.level", read_only=True)

    def get_doubts(self, ranking: Ranking) -> list[str]:
        return list(rankings.doubts_about(ranking))


class NewRanking(RuleSerializer, Subject):
    pass


class QueuedRanking(serializers.Serializer):
    ranking = RankingSerializer()
    jobs = JobSerializer(many=True)


class Review(Declared):
    options = REVIEW_REJECTED


class RankingViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    queryset = Ranking.objects.all()
    filterset_fields = ["ranker", "submission", "complete"]

    def get_serializer_class(self) -> type[RankingSerializer]:
        return RankingSerializer if self.action == "list" else CheckedRankingSerializer

    @extend_schema(request=NewRanking, responses={202: QueuedRanking})
    def create(self, request: Request) -> Response:
        """Rank a stored version's documents."""
        given = validated(NewRanking, request)
        ranker = given.pop("ranker")
        submission = given.pop("submission")
        ranking, jobs = services.rank(ranker, submission, Rule.of(given) if given else None)
        queued = QueuedRanking({"ranking": ranking, "jobs": jobs})
        return Response(queued.data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={200: paged(rankings.Ranked)})
    @action(detail=True, filter_backends=[])
    def documents(self, request: Request, pk: str) -> Response:
        """Best first, each with the features that moved its prediction most."""
        ranking: Any = self.get_object()
        rows: Any = self.paginate_queryset(rankings.pageable(ranking))
        first = self.paginator.page.start_index()  # type: ignore[union-attr]
        return self.get_paginated_response(rankings.described(ranking, rows, first))

    @extend_schema(request=RuleSerializer, responses=RankingSerializer)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: str) -> Response:
        """Move the threshold."""
        ranking = self.get_object()
        rankings.set_rule(ranking, Rule.of(validated(RuleSerializer, request)))
        return Response(RankingSerializer(ranking).data)

    @extend_schema(request=Review, responses={201: CampaignSerializer})
    @action(detail=True, methods=["post"])
    def review(self, request: Request, pk: str) -> Response:
        """Draft a campaign on the rejected documents."""
        campaign = services.review_rejected(self.get_object(), **validated(Review, request))
        data = CampaignSerializer(campaign, context={"request": request}).data
        return Response(data, status.HTTP_201_CREATED)
