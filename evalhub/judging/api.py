from typing import Any

from django.db import transaction
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.declared_fields import Declared
from evalhub.core.deletion_api import Deletable, DeletionKey
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.judging import counts
from evalhub.judging.analysis import results, standings
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import Campaign, Judge, JudgmentImport
from evalhub.judging.session import links
from evalhub.judging.setup import services
from evalhub_client.operations.judging import CREATE_CAMPAIGN
from scoring import InputError

_JUDGMENTS = {200: resolve_type_hint(results.Judgments)}


def _is_read_only(request: Request) -> bool:
    return bool(getattr(getattr(request, "auth", None), "read_only", False))


def _in_words_too(found: Any) -> Response:
    """With the sentences that a command prints."""
    for criterion in found["criteria"].values():
        criterion["remarks"] = results.remarks_on(criterion)
        for entry in criterion["systems"]:
            entry["change_in_words"] = results.in_words(entry["change"])
    return Response(found)


class CampaignSerializer(serializers.ModelSerializer):
    criteria = serializers.SerializerMethodField()
    open_link = serializers.BooleanField(
        source="has_open_link", required=False, help_text="Whether people can join by name."
    )
    link = serializers.SerializerMethodField(
        help_text="The open link. For managers, and not for read-only tokens."
    )
    new_link = serializers.BooleanField(
        write_only=True, required=False, help_text="Renews the open link, and revokes the old one."
    )

    class Meta:
        model = Campaign
        read_only_fields = [
            "id",
            "corpus",
            "name",
            "seed",
            "per_item",
            "checks",
            "changed_only",
            "selection",
            "created",
        ]
        fields = [*read_only_fields, "criteria", "state", "equal_shares"]
        fields += ["open_link", "link", "new_link"]

    def get_criteria(self, campaign: Campaign) -> list[dict[str, Any]]:
        return [criterion.definition for criterion in campaign.criteria.all()]

    def get_link(self, campaign: Campaign) -> str | None:
        request = self.context["request"]
        path = links.open_path(campaign)
        if not path or _is_read_only(request) or not campaign.editable_by(request.user):
            return None
        return str(request.build_absolute_uri(path))


class NewCampaign(Declared):
    options = CREATE_CAMPAIGN
    corpus = EditableField(queryset=Corpus.objects.all())


class JudgmentsLost(DeletionKey):
    judgments = serializers.IntegerField(default=0, help_text="How many will be lost, to confirm.")


class CampaignViewSet(
    ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet
):
    """A new campaign is a draft. Set its state to open, paused or closed."""

    queryset = Campaign.objects.prefetch_related("criteria")
    serializer_class = CampaignSerializer
    filterset_fields = ["corpus", "name", "state"]

    @extend_schema(request=NewCampaign, responses={201: CampaignSerializer})
    def create(self, request: Request) -> Response:
        campaign = services.create_campaign(**validated(NewCampaign, request))
        return Response(self.get_serializer(campaign).data, status.HTTP_201_CREATED)

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        campaign = serializer.instance
        wanted = serializer.validated_data
        if wanted.get("equal_shares", campaign.equal_shares) != campaign.equal_shares:
            services.set_shares(campaign, wanted["equal_shares"])
        if wanted.get("new_link"):
            services.set_open_link(campaign, "renew")
        elif wanted.get("has_open_link", campaign.has_open_link) != campaign.has_open_link:
            services.set_open_link(campaign, "on" if wanted["has_open_link"] else "off")
        if state := wanted.get("state"):
            services.set_state(campaign, state)

    @extend_schema(parameters=[JudgmentsLost])
    def destroy(self, request: Request, *arguments: Any, **options: Any) -> Response:
        count = counts.judgment_count(self.get_object())
        has_seen_the_list = bool(request.query_params.get("key"))
        if not has_seen_the_list and request.query_params.get("judgments", "0") != str(count):
            raise InputError(
                f"This would delete {count} judgments. To confirm, add ?judgments={count}."
            )
        return super().destroy(request, *arguments, **options)

    @extend_schema(responses={200: resolve_type_hint(standings.Overview)})
    @action(detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        """The effort, how much of it is done, and how far each judge has come."""
        return Response(standings.overview(self.get_object()))

    @extend_schema(responses=_JUDGMENTS)
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        campaign = self.get_object()
        return _in_words_too(results.judgments(campaign.corpus, campaign))


class JudgeSerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField()
    new_link = serializers.BooleanField(
        write_only=True, required=False, help_text="Revokes the old one."
    )

    class Meta:
        model = Judge
        read_only_fields = ["id", "campaign", "name", "simulated"]
        fields = [*read_only_fields, "group", "active", "excluded", "link", "new_link"]

    def get_link(self, judge: Judge) -> str | None:
        path = links.judge_path(judge)
        return path and self.context["request"].build_absolute_uri(path)


class NewJudge(serializers.Serializer):
    campaign = EditableField(queryset=Campaign.objects.all())
    name = serializers.CharField()
    group = serializers.CharField(required=False, allow_blank=True)


class JudgeViewSet(ScopedView, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """For managers, and not for read-only tokens, since a judge's link can judge."""

    queryset = Judge.objects.select_related("campaign")
    serializer_class = JudgeSerializer
    filterset_fields = ["campaign", "name"]

    def get_queryset(self) -> Any:
        judges = super().get_queryset()
        return judges.none() if _is_read_only(self.request) else judges

    @extend_schema(request=NewJudge, responses={201: JudgeSerializer})
    def create(self, request: Request) -> Response:
        judge = services.add_judge(**validated(NewJudge, request))
        return Response(self.get_serializer(judge).data, status.HTTP_201_CREATED)

    def perform_update(self, serializer: Any) -> None:
        services.change_judge(serializer.instance, **serializer.validated_data)


class JudgmentImportSerializer(serializers.ModelSerializer):
    corpus = serializers.IntegerField(source="campaign.corpus_id")

    class Meta:
        model = JudgmentImport
        fields = ["id", "corpus", "file", "added", "revised", "imported_by", "created"]


class JudgmentImportViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    """The files of judgments that changed something. Deleting one takes it back."""

    queryset = JudgmentImport.objects.select_related("campaign")
    serializer_class = JudgmentImportSerializer
    filterset_fields = ["campaign__corpus"]
    deletion = ImportRemoval


class CorpusJudgmentsViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    filter_backends: list[Any] = []

    @extend_schema(responses=_JUDGMENTS)
    @action(detail=True)
    def judgments(self, request: Request, pk: str) -> Response:
        """Each criterion's results, from all of the corpus's campaigns and imports."""
        return _in_words_too(results.judgments(self.get_object()))
