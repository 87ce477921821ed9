from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora import references
from evalhub.corpora.models import Corpus, Correction, Reference
from evalhub.corpora.services import configure


class CorpusSerializer(serializers.ModelSerializer):
    references: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    domains = serializers.ListField(child=serializers.CharField(), read_only=True)
    attributes = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Corpus
        editable = ["name", "source_language", "target_language"]
        editable += ["description", "tokeniser", "lowercase", "normalise"]
        read_only_fields = [
            "id",
            "project",
            "segment_count",
            "document_count",
            "documents_marked",
            "has_source",
            "has_references",
            "has_codes",
            "revision",
            "fingerprint",
            "created",
        ]
        fields = [*read_only_fields, "references", "domains", "attributes", *editable]
        extra_kwargs = {name: {"required": False} for name in editable}


class CorpusViewSet(ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet):
    queryset = Corpus.objects.prefetch_related("references")
    serializer_class = CorpusSerializer
    filterset_fields = ["project", "name", "source_language", "target_language"]

    def perform_update(self, serializer: Any) -> None:
        configure(serializer.instance, **serializer.validated_data)


class ReferenceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Reference
        fields = ["id", "corpus", "name", "added_in"]


class ReferenceViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    deletion = references.ReferenceRemoval
    queryset = Reference.objects.all()
    serializer_class = ReferenceSerializer
    filterset_fields = ["corpus", "name"]


class CorrectionSerializer(serializers.ModelSerializer):
    author = serializers.CharField(allow_null=True)

    class Meta:
        model = Correction
        fields = ["id", "reference", "revision", "number", "before", "after", "author", "created"]


class NewCorrection(serializers.Serializer):
    reference = EditableField(queryset=Reference.objects.all())
    number = serializers.IntegerField(help_text="The segment, from 1.")
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)
    before = serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="The text that you read. If it has been changed since, the reply is 409.",
    )


class RevisionSerializer(serializers.Serializer):
    reference = ReferenceSerializer()
    revision = serializers.IntegerField(help_text="The corpus's.")
    changed = serializers.IntegerField(help_text="Segments. With none, there is no new revision.")
    added = serializers.BooleanField(help_text="Whether the reference is new.")
    warnings = serializers.ListField(child=serializers.CharField())


class CorrectionViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    queryset = Correction.objects.select_related("author")
    serializer_class = CorrectionSerializer
    filterset_fields = ["reference", "reference__corpus", "number", "revision"]

    @extend_schema(request=NewCorrection, responses={200: RevisionSerializer})
    def create(self, request: Request) -> Response:
        """Correct one segment of a reference. The free metrics are queued to score again."""
        author: Any = request.user
        revision = references.correct_one(**validated(NewCorrection, request), author=author)
        return Response(RevisionSerializer(revision).data)
