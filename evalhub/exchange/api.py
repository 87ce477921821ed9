"""Adds uploads and downloads to the endpoints of corpora and submissions."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.accounts.rest import EditableField, validated
from evalhub.corpora import api as corpora
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports, imports
from evalhub.exchange.transfer import download, with_input_files
from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.jobs.api import JobSerializer
from evalhub.systems import api as systems


def _file(help_text: str) -> serializers.FileField:
    return serializers.FileField(required=False, allow_empty_file=True, help_text=help_text)


class CorpusUpload(serializers.Serializer):
    project = EditableField(queryset=Project.objects.all())
    name = serializers.CharField()
    languages = serializers.CharField(required=False, help_text="Such as de-en.")
    file = _file("The whole corpus in one file, instead of a source and references.")
    source = _file("One segment a line.")  # type: ignore[assignment]
    references = serializers.ListField(child=_file("One segment a line."), required=False)
    docs = _file("One line a segment: document, or domain, a tab and document.")
    background = _file("Word frequencies for LTV.")
    description = serializers.CharField(required=False)
    tokeniser = serializers.CharField(required=False)
    # In a form an absent boolean would be read as false, unless it may be null.
    lowercase = serializers.BooleanField(required=False, allow_null=True)
    normalise = serializers.BooleanField(required=False, allow_null=True)


class VersionUpload(serializers.Serializer):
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


class StoredSerializer(serializers.Serializer):
    corpus = corpora.CorpusSerializer()
    submissions = systems.SubmissionSerializer(many=True)
    jobs = JobSerializer(many=True)
    created = serializers.BooleanField(help_text="False if the very same had been stored before.")


_STORED = {200: StoredSerializer, 201: StoredSerializer}


def _reply(stored: imports.Stored) -> Response:
    code = status.HTTP_201_CREATED if stored.created else status.HTTP_200_OK
    return Response(StoredSerializer(stored).data, code)


class CorpusViewSet(corpora.CorpusViewSet):
    @extend_schema(request={parsers.MultiPartParser.media_type: CorpusUpload}, responses=_STORED)
    def create(self, request: Request) -> Response:
        """Import a corpus, with any translations that its file holds."""
        return _reply(imports.import_corpus(**with_input_files(validated(CorpusUpload, request))))

    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    @action(detail=True, filter_backends=[])
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        corpus = self.get_object()
        return download(exports.export_corpus(corpus), corpus.name, "jsonl", "application/jsonl")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force or self.action == "export")


class SubmissionViewSet(systems.SubmissionViewSet):
    @extend_schema(request=VersionUpload, responses=_STORED)
    def create(self, request: Request) -> Response:
        """Submit a version's translations. The reply names the job that scores them."""
        return _reply(imports.submit(**with_input_files(validated(VersionUpload, request))))
