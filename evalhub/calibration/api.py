from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.calibration import services
from evalhub.core.declared_fields import Declared
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.jobs.api import JobSerializer, accepted
from evalhub_client.operations.metrics import FIT_METRIC


class CalibrationViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    filter_backends: list[Any] = []
    pagination_class = None

    @extend_schema(responses={200: OpenApiTypes.OBJECT})
    @action(detail=True)
    def correlations(self, request: Request, pk: str) -> Response:
        """The stored study of metrics against judges, as `evalhub correlate --json` prints it."""
        return Response(services.stored(self.get_object()))

    @extend_schema(request=None, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"])
    def calibrate(self, request: Request, pk: str) -> Response:
        """Queue the study now, if it is stale."""
        return accepted(services.refresh(self.get_object()))


class NewFit(Declared):
    options = FIT_METRIC
    project = EditableField(queryset=Project.objects.all())
    on = serializers.ListField(child=EditableField(queryset=Corpus.objects.all()))


class FitViewSet(viewsets.ViewSet):
    @extend_schema(request=NewFit, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Queue the fitting of a metric. `project-metrics/` then has it."""
        from evalhub.calibration.fitting import request_fit  # which most commands need not load

        return accepted(request_fit(**validated(NewFit, request)))
