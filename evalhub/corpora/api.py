from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import EditableField, ScopedView, stored_user, validated
from evalhub.corpora import references
from evalhub.corpora.models import Corpus, Correction, Reference
from evalhub.corpora.services import configure
from scoring.text.languages import split_pair


class CorpusSerializer(serializers.ModelSerializer):
    references: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    domains = serializers.ListField(child=serializers.CharField(), read_only=True)
    attributes = serializers.ListField(child=serializers.CharField(), read_only=True)
    languages = serializers.CharField(
        write_only=True, required=False, help_text="Both at once, such as de-en."
    )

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
        fields = [*read_only_fields, "references", "domains", "attributes", "languages", *editable]
        extra_kwargs = {name: {"required": False} for name in editable}


class CorpusViewSet(ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet):
    queryset = Corpus.objects.prefetch_related("references")
    serializer_class = CorpusSerializer
    filterset_fields = ["project", "name", "source_language", "target_language"]

    def perform_update(self, serializer: Any) -> None:
        changes = dict(serializer.validated_data)
        if pair := changes.pop("languages", None):
            changes["source_language"], changes["target_language"] = split_pair(pair)
        configure(serializer.instance, **changes)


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
    outcome = serializers.CharField(source="__str__", help_text="All that, in a sentence.")


class CorrectionViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    queryset = Correction.objects.select_related("author")
    serializer_class = CorrectionSerializer
    filterset_fields = ["reference", "reference__corpus", "number", "revision"]

    @extend_schema(request=NewCorrection, responses={200: RevisionSerializer})
    def create(self, request: Request) -> Response:
        """Correct one segment of a reference. Free metrics are then queued."""
        given = validated(NewCorrection, request)
        revision = references.correct_one(**given, author=stored_user(request))
        return Response(RevisionSerializer(revision).data)
