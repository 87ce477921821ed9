"""Uploads and downloads. `api_with_files` puts each class on the path of its records."""

from itertools import chain, islice
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project, Role, User
from evalhub.core.declared_fields import Declared
from evalhub.core.downloads import FILE, Downloads
from evalhub.core.rest import EditableField, stored_user, validated
from evalhub.core.validation import Conflict
from evalhub.corpora import api as corpora
from evalhub.corpora.models import Corpus
from evalhub.exchange import (
    exports,
    imports,
    judgment_previews,
    judgments,
    previews,
    ranking_files,
    scores,
)
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.exchange.transfer import download, with_input_files
from evalhub.formats import jsonl, writers
from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.jobs.api import JobSerializer
from evalhub.rankers import rankings
from evalhub.systems import api as systems
from evalhub_client.operations import files
from evalhub_client.operations.ranking import PART


class CorpusUpload(Declared):
    options = files.IMPORT_CORPUS
    project = EditableField(queryset=Project.objects.all())


class CorpusPreview(CorpusUpload):
    project = EditableField(queryset=Project.objects.all(), required=False)
    name = serializers.CharField(required=False)


class IntoCorpus(Declared):
    corpus = EditableField(queryset=Corpus.objects.all())
    confirm = serializers.BooleanField(
        default=False,
        help_text="A likely mistake is then refused with 409, and not only warned of.",
    )


class VersionUpload(IntoCorpus):
    options = files.SUBMIT
    file = serializers.FileField(
        required=False, allow_empty_file=True, help_text="The translations."
    )
    translations = serializers.ListField(
        child=serializers.CharField(
            allow_blank=True, trim_whitespace=False, max_length=SEGMENT_CHARACTERS
        ),
        required=False,
        help_text="One for each segment, instead of a file.",
    )


class ReferenceUpload(IntoCorpus):
    options = files.IMPORT_REFERENCE


class JudgmentsUpload(Declared):
    options = files.IMPORT_JUDGMENTS


class ScoresUpload(Declared):
    options = files.IMPORT_SCORES


class ScoresQuery(serializers.Serializer):
    details = serializers.BooleanField(
        default=False,
        help_text="The reply is then an object of `systems`, `notices` and `outcome`.",
    )


class RankerInputUpload(Declared):
    options = files.IMPORT_RANKER_INPUT


class ImportedJudgmentsSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    revised = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    notices = serializers.ListField(child=serializers.CharField())


class ExportQuery(Declared):
    # DRF keeps `format` for choosing a renderer.
    type = serializers.ChoiceField(files.WRITE_FORMATS, default="jsonl")


class ScoresExportQuery(ExportQuery):
    options = [files.LEVEL]


class JudgmentsExportQuery(ExportQuery):
    campaign = serializers.IntegerField(required=False, help_text="Its id. By default, all.")


class RankingExportQuery(ExportQuery):
    options = [PART]


class RankedQuery(serializers.Serializer):
    why = serializers.BooleanField(default=False, help_text="Adds what moved each prediction.")
    limit = serializers.IntegerField(required=False, min_value=1, max_value=2**31)


class StoredSerializer(serializers.Serializer):
    corpus = corpora.CorpusSerializer()
    submissions = systems.SubmissionSerializer(many=True)
    jobs = JobSerializer(many=True)
    created = serializers.BooleanField(help_text="False if the same text had been stored before.")
    changed = serializers.ListField(
        child=serializers.CharField(), help_text="What else is different, if not `created`."
    )
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="Of a likely mistake."
    )
    notices = serializers.ListField(child=serializers.CharField())


_STORED = {200: StoredSerializer, 201: StoredSerializer}
_PREVIEW = {200: resolve_type_hint(previews.Preview)}
_MULTIPART = parsers.MultiPartParser.media_type


def _reply(stored: imports.Stored) -> Response:
    code = status.HTTP_201_CREATED if stored.created else status.HTTP_200_OK
    return Response(StoredSerializer(stored).data, code)


def _arguments(upload: type[Declared], request: Request) -> dict[str, Any]:
    arguments = with_input_files(validated(upload, request))
    if arguments.pop("confirm", False):
        arguments["confirm"] = _ask_first
    return arguments


def _ask_first(warning: str) -> None:
    raise Conflict(warning)


class CorpusFiles(Downloads):
    @extend_schema(request={_MULTIPART: CorpusUpload}, responses=_STORED)
    def create(self, request: Request) -> Response:
        """Import a corpus, with any translations that its file holds."""
        return _reply(imports.import_corpus(**_arguments(CorpusUpload, request)))

    @extend_schema(request={_MULTIPART: CorpusPreview}, responses=_PREVIEW)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """The first rows of a corpus as they are understood. Nothing is stored."""
        if not cast(User, request.user).has_role(Role.MANAGER):
            raise PermissionDenied("Only managers and owners can upload.")
        return Response(previews.corpus(**_arguments(CorpusPreview, request)))

    @extend_schema(parameters=[ExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        return download(
            exports.corpus_file(self.get_object(), validated(ExportQuery, request)["type"])
        )

    @extend_schema(parameters=[ScoresExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[], url_path="export-scores")
    def export_scores(self, request: Request, pk: str) -> StreamingHttpResponse:
        corpus = self.get_object()
        query = validated(ScoresExportQuery, request)
        return download(exports.scores_file(corpus, query["type"], query["level"]))

    @extend_schema(
        request={_MULTIPART: JudgmentsUpload}, responses={200: ImportedJudgmentsSerializer}
    )
    @action(detail=True, methods=["post"], url_path="import-judgments")
    def import_judgments(self, request: Request, pk: str) -> Response:
        corpus = self.get_object()
        return Response(
            judgments.import_judgments(corpus, **_arguments(JudgmentsUpload, request))._asdict()
        )

    @extend_schema(
        request={_MULTIPART: JudgmentsUpload},
        responses={200: resolve_type_hint(judgment_previews.JudgmentsPreview)},
    )
    @action(detail=True, methods=["post"], url_path="preview-judgments")
    def preview_judgments(self, request: Request, pk: str) -> Response:
        """How the file is understood, and what importing it would change. Nothing is stored."""
        corpus = self.get_object()
        return Response(judgment_previews.preview(corpus, **_arguments(JudgmentsUpload, request)))

    @extend_schema(parameters=[JudgmentsExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[], url_path="export-judgments")
    def export_judgments(self, request: Request, pk: str) -> StreamingHttpResponse:
        corpus = self.get_object()
        query = validated(JudgmentsExportQuery, request)
        campaign = None
        if "campaign" in query:
            campaign = get_object_or_404(corpus.campaigns, pk=query["campaign"])
        return download(judgments_file(corpus, query["type"], campaign))

    @extend_schema(
        request={_MULTIPART: ScoresUpload},
        parameters=[ScoresQuery],
        responses={200: resolve_type_hint(list[str] | dict[str, Any])},
    )
    @action(detail=True, methods=["post"], url_path="import-scores")
    def import_scores(self, request: Request, pk: str) -> Response:
        """Store a metric's scores for each segment. The reply lists the versions."""
        corpus = self.get_object()
        query = ScoresQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        found = scores.import_scores(corpus, **_arguments(ScoresUpload, request))
        if not query.validated_data["details"]:
            return Response(found.versions)
        details = {"systems": found.versions, "notices": found.notices, "outcome": str(found)}
        return Response({"metric": found.metric.name, **details})


class SubmissionFiles(Downloads):
    @extend_schema(request=VersionUpload, responses=_STORED)
    def create(self, request: Request) -> Response:
        """Submit a version's translations. The reply names the job that scores them."""
        return _reply(imports.submit(**_arguments(VersionUpload, request)))

    @extend_schema(request={_MULTIPART: VersionUpload}, responses=_PREVIEW)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """The first translations beside the sources that they are matched to. Nothing is stored."""
        return Response(previews.version(**_arguments(VersionUpload, request)))

    @extend_schema(parameters=[ExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        submission = self.get_object()
        return download(
            exports.translations_file(submission, validated(ExportQuery, request)["type"])
        )

    @extend_schema(
        request={_MULTIPART: RankerInputUpload}, responses={200: resolve_type_hint(dict[str, str])}
    )
    @action(detail=True, methods=["post"], url_path="ranker-input")
    def ranker_input(self, request: Request, pk: str) -> Response:
        """Store a back-translation, or columns of features, for rankers to use."""
        submission = self.get_object()
        given = _arguments(RankerInputUpload, request)
        return Response({"detail": ranking_files.IMPORTS[given["kind"]](submission, given["file"])})


class RankingFiles(Downloads):
    @extend_schema(parameters=[RankingExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        ranking = self.get_object()
        query = validated(RankingExportQuery, request)
        return download(ranking_files.ranking_file(ranking, query["type"], query["part"]))

    @extend_schema(parameters=[RankedQuery], responses=FILE)
    @action(detail=True, filter_backends=[], url_path="export-documents")
    def export_documents(self, request: Request, pk: str) -> StreamingHttpResponse:
        """All that `documents/` pages through, as JSON Lines."""
        ranking = self.get_object()
        query = validated(RankedQuery, request)
        rankings.require_complete(ranking)
        ranked = chain.from_iterable(rankings.in_order(ranking, why=query["why"]))
        lines = jsonl.write(map(dict, islice(ranked, query.get("limit"))))
        return download(exports.Export(str(ranking), "jsonl", writers.encoded(lines)))


class ReferenceFiles(viewsets.GenericViewSet):
    @extend_schema(
        request={_MULTIPART: ReferenceUpload}, responses={200: corpora.RevisionSerializer}
    )
    def create(self, request: Request) -> Response:
        """Add a reference, or correct the one that is named. Free metrics are then queued."""
        arguments = _arguments(ReferenceUpload, request)
        revision = imports.import_reference(**arguments, author=stored_user(request))
        return Response(corpora.RevisionSerializer(revision).data)

    @extend_schema(request={_MULTIPART: ReferenceUpload}, responses=_PREVIEW)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        return Response(previews.reference(**_arguments(ReferenceUpload, request)))
