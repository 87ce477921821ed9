"""Adds uploads and downloads to the endpoints of corpora and submissions."""

from typing import Any

from django.http import QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.datastructures import MultiValueDict
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.rest import EditableField, validated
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
from evalhub.formats.hints import NUMBERINGS, READ_FORMATS, SCORE_LEVELS, WRITE_FORMATS
from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.jobs.api import JobSerializer
from evalhub.rankers import api as rankers
from evalhub.systems import api as systems


def _file(help_text: str) -> serializers.FileField:
    return serializers.FileField(required=False, allow_empty_file=True, help_text=help_text)


class Hinted(serializers.Serializer):
    """What can be said about a file that does not speak for itself."""

    format = serializers.ChoiceField(READ_FORMATS, required=False)
    encoding = serializers.CharField(required=False)
    sheet = serializers.CharField(required=False, help_text="Of a workbook.")
    header = serializers.BooleanField(required=False, allow_null=True)
    columns = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each is ROLE=COLUMN, as source=2."
    )

    def to_internal_value(self, data: Any) -> Any:
        """A form also sends the fields that were left empty."""
        if isinstance(data, QueryDict):
            data = MultiValueDict({name: sent for name, sent in data.lists() if sent != [""]})
        return super().to_internal_value(data)


class CorpusUpload(Hinted):
    project = EditableField(queryset=Project.objects.all())
    name = serializers.CharField()
    languages = serializers.CharField(required=False, help_text="Such as de-en.")
    file = _file("The whole corpus in one file, instead of a source and references.")
    source = _file("Line-aligned text, or any format that holds a source.")  # type: ignore[assignment]
    references = serializers.ListField(child=_file("One segment a line."), required=False)
    docs = _file("One line a segment: document, or domain, a tab and document.")
    background = _file("Word frequencies for LTV.")
    description = serializers.CharField(required=False)
    tokeniser = serializers.CharField(required=False)
    # In a form an absent boolean would be read as false, unless it may be null.
    lowercase = serializers.BooleanField(required=False, allow_null=True)
    normalise = serializers.BooleanField(required=False, allow_null=True)


class VersionUpload(Hinted):
    corpus = EditableField(queryset=Corpus.objects.all())
    name = serializers.CharField(help_text="SYSTEM@VERSION")
    file = _file("The translations.")
    translations = serializers.ListField(
        child=serializers.CharField(
            allow_blank=True, trim_whitespace=False, max_length=SEGMENT_CHARACTERS
        ),
        required=False,
        help_text="One for each segment, instead of a file.",
    )
    glossary = _file("Source and target terms.")
    human = serializers.BooleanField(required=False)
    date = serializers.DateField(required=False)
    note = serializers.CharField(required=False, allow_blank=True)
    metadata = serializers.JSONField(required=False)


class ReferenceUpload(Hinted):
    corpus = EditableField(queryset=Corpus.objects.all())
    name = serializers.CharField(
        required=False, help_text="Of a reference to correct, or a new one."
    )
    file = serializers.FileField()


class RatingsUpload(Hinted):
    versions = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Each is SYSTEM@VERSION: what a bare name means, or a file with no systems.",
    )
    numbering = serializers.ChoiceField(
        NUMBERINGS,
        required=False,
        help_text="Segments count through the corpus or within each document, or are its ids.",
    )
    first_segment = serializers.ChoiceField([0, 1], required=False)


class JudgmentsUpload(RatingsUpload):
    file = serializers.FileField(
        help_text="A table, EvalHub's own export, an Appraise export or MQM TSV."
    )
    scale = serializers.CharField(required=False, help_text="Such as 1-5.")
    criterion = serializers.CharField(
        required=False, help_text="If the file names none, or to name it otherwise."
    )
    whole_corpus = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="Whether the campaigns in an export of version 0.1 sampled all of the corpus.",
    )


class ImportedJudgmentsSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    revised = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    notices = serializers.ListField(child=serializers.CharField())


class ScoresUpload(RatingsUpload):
    metric = serializers.CharField()
    file = serializers.FileField(help_text="A table of system, segment and score.")
    lower_is_better = serializers.BooleanField(
        required=False, allow_null=True, help_text="By default as before, or else false."
    )


class RankerInputUpload(Hinted):
    kind = serializers.ChoiceField(list(ranking_files.IMPORTS))
    file = serializers.FileField()


class ExportQuery(serializers.Serializer):
    # DRF keeps `format` for choosing a renderer.
    type = serializers.ChoiceField(WRITE_FORMATS, default="jsonl")


class ScoresExportQuery(ExportQuery):
    level = serializers.ChoiceField(SCORE_LEVELS, default="corpus")


class JudgmentsExportQuery(ExportQuery):
    campaign = serializers.IntegerField(required=False, help_text="Its id. By default, all.")


class RankingExportQuery(ExportQuery):
    part = serializers.ChoiceField(list(ranking_files.PARTS), default="all")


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
FILE = {(200, "*/*"): OpenApiTypes.BINARY}
_MULTIPART = parsers.MultiPartParser.media_type


def _reply(stored: imports.Stored) -> Response:
    code = status.HTTP_201_CREATED if stored.created else status.HTTP_200_OK
    return Response(StoredSerializer(stored).data, code)


def _arguments(upload: type[Hinted], request: Request) -> dict[str, Any]:
    return with_input_files(validated(upload, request))


class Downloads(viewsets.GenericViewSet):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A file is sent whatever the request accepts; an error is JSON."""
        return super().perform_content_negotiation(request, force or "export" in str(self.action))


class CorpusViewSet(corpora.CorpusViewSet, Downloads):
    @extend_schema(request={_MULTIPART: CorpusUpload}, responses=_STORED)
    def create(self, request: Request) -> Response:
        """Import a corpus, with any translations that its file holds."""
        return _reply(imports.import_corpus(**_arguments(CorpusUpload, request)))

    @extend_schema(request={_MULTIPART: CorpusUpload}, responses=_PREVIEW)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """The first rows of a corpus as they are understood. Nothing is stored."""
        return Response(previews.corpus(**_arguments(CorpusUpload, request)))

    @extend_schema(parameters=[ExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        return download(
            exports.corpus_file(self.get_object(), validated(ExportQuery, request)["type"])
        )

    @extend_schema(parameters=[ScoresExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[], url_path="export-scores")
    def export_scores(self, request: Request, pk: str) -> StreamingHttpResponse:
        corpus, query = self.get_object(), validated(ScoresExportQuery, request)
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
        corpus, query = self.get_object(), validated(JudgmentsExportQuery, request)
        campaign = None
        if "campaign" in query:
            campaign = get_object_or_404(corpus.campaigns, pk=query["campaign"])
        return download(judgments_file(corpus, query["type"], campaign))

    @extend_schema(
        request={_MULTIPART: ScoresUpload}, responses={200: resolve_type_hint(list[str])}
    )
    @action(detail=True, methods=["post"], url_path="import-scores")
    def import_scores(self, request: Request, pk: str) -> Response:
        """Store a metric's scores for each segment. The reply lists the versions."""
        corpus = self.get_object()
        return Response(scores.import_scores(corpus, **_arguments(ScoresUpload, request)).versions)


class SubmissionViewSet(systems.SubmissionViewSet, Downloads):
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
        submission, given = self.get_object(), _arguments(RankerInputUpload, request)
        return Response({"detail": ranking_files.IMPORTS[given["kind"]](submission, given["file"])})


class RankingViewSet(rankers.RankingViewSet, Downloads):
    @extend_schema(parameters=[RankingExportQuery], responses=FILE)
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        ranking, query = self.get_object(), validated(RankingExportQuery, request)
        return download(ranking_files.ranking_file(ranking, query["type"], query["part"]))


class ReferenceViewSet(corpora.ReferenceViewSet):
    @extend_schema(
        request={_MULTIPART: ReferenceUpload}, responses={200: corpora.RevisionSerializer}
    )
    def create(self, request: Request) -> Response:
        """Add a reference, or correct the one that is named. Free metrics are then queued."""
        author: Any = request.user
        revision = imports.import_reference(**_arguments(ReferenceUpload, request), author=author)
        return Response(corpora.RevisionSerializer(revision).data)

    @extend_schema(request={_MULTIPART: ReferenceUpload}, responses=_PREVIEW)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        return Response(previews.reference(**_arguments(ReferenceUpload, request)))
