from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.rest import EditableField, ScopedView
from evalhub.corpora.models import Corpus
from evalhub.engines.models import Engine
from evalhub.schedules import services
from evalhub.schedules.models import Run, Schedule


class ScheduleSerializer(serializers.ModelSerializer):
    project = EditableField(queryset=Project.objects.all())
    loss = serializers.CharField(read_only=True, help_text="What it can no longer do.")
    corpora = EditableField(queryset=Corpus.objects.all(), many=True, required=False)
    engines = EditableField(queryset=Engine.objects.all(), many=True, required=False)
    # In a form an absent boolean would be read as false, unless it has a default.
    enabled, rescore, calibrate = (serializers.BooleanField(default=True) for _ in range(3))

    class Meta:
        model = Schedule
        exclude = ["chose_corpora", "chose_engines"]

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        old: Any = self.instance
        if old is None:
            services.check(data["project"], data.get("corpora", ()), data.get("engines", ()))
        elif data.get("project", old.project) != old.project:
            raise serializers.ValidationError({"project": "This cannot be changed."})
        elif "corpora" in data or "engines" in data:
            corpora = data.get("corpora", old.corpora.all())
            services.check(old.project, corpora, data.get("engines", old.engines.all()))
        return data


class RunSerializer(serializers.ModelSerializer):
    state = serializers.CharField()
    problems = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Run
        fields = ["id", "schedule", "asked_by", "state", "problems", "started", "finished"]


class ScheduleViewSet(ScopedView, viewsets.ModelViewSet):
    queryset = Schedule.objects.prefetch_related("corpora", "engines")
    serializer_class = ScheduleSerializer
    filterset_fields = ["project", "name"]

    def perform_create(self, serializer: Any) -> None:
        super().perform_create(serializer)
        services.note_choices(serializer.instance)
        services.plan(serializer.instance)

    def perform_update(self, serializer: Any) -> None:
        super().perform_update(serializer)
        if serializer.validated_data.keys() & {"corpora", "engines"}:
            services.note_choices(serializer.instance)
        services.plan(serializer.instance)

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def run(self, request: Request, pk: str) -> Response:
        """Run it now."""
        started = services.run_now(self.get_object())
        return Response(RunSerializer(started).data, status.HTTP_202_ACCEPTED)


class RunViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    queryset = Run.objects.all()
    serializer_class = RunSerializer
    filterset_fields = ["schedule"]
