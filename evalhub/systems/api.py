from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.deletion_api import Deletable
from evalhub.core.edits import edit
from evalhub.core.rest import EditableField, ScopedView
from evalhub.systems.editing import edit_version
from evalhub.systems.models import GlossaryEntry, Submission, System, Version


class SystemSerializer(serializers.ModelSerializer):
    class Meta:
        model = System
        fields = ["id", "project", "name", "description", "is_human"]
        read_only_fields = ["project"]
        extra_kwargs = {"name": {"required": False}}


class SystemViewSet(ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet):
    """A system is made by its first submission."""

    queryset = System.objects.all()
    serializer_class = SystemSerializer
    filterset_fields = ["project", "name", "is_human"]

    def perform_update(self, serializer: Any) -> None:
        edit(serializer.instance, **serializer.validated_data)


class VersionSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="__str__", read_only=True)
    after = EditableField(
        queryset=Version.objects.all(),
        write_only=True,
        required=False,
        allow_null=True,
        help_text="Moves it to just after that version, or with null to the start.",
    )

    class Meta:
        model = Version
        fields = ["id", "name", "system", "label", "date", "position", "after", "note", "metadata"]
        read_only_fields = ["system"]
        extra_kwargs = {"label": {"required": False}}


class GlossaryEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = GlossaryEntry
        fields = ["source", "target"]


class VersionViewSet(ScopedView, mixins.UpdateModelMixin, Deletable, viewsets.ReadOnlyModelViewSet):
    """Oldest first. A version is made by its first submission."""

    queryset = Version.objects.select_related("system")
    serializer_class = VersionSerializer
    filterset_fields = ["system", "label", "system__project", "submissions__corpus"]

    def perform_update(self, serializer: Any) -> None:
        edit_version(serializer.instance, **serializer.validated_data)

    @extend_schema(responses=GlossaryEntrySerializer(many=True))
    @action(detail=True, filter_backends=[])
    def glossary(self, request: Request, pk: str) -> Response:
        entries = self.paginate_queryset(self.get_object().glossary.all())
        return self.get_paginated_response(GlossaryEntrySerializer(entries, many=True).data)


class SubmissionSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="version", read_only=True)
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Submission
        fields = ["id", "name", "corpus", "version", "warnings", "untranslated", "created"]


class SubmissionViewSet(ScopedView, Deletable, viewsets.ReadOnlyModelViewSet):
    """What one version made of one corpus."""

    queryset = Submission.objects.select_related("version__system")
    serializer_class = SubmissionSerializer
    filterset_fields = ["corpus", "version", "version__system"]
