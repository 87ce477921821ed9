from typing import Any

from django.db.models import Q
from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.rest import ScopedView
from evalhub.jobs import services
from evalhub.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    project_name = serializers.CharField(source="project.name", read_only=True)
    postponed = serializers.SerializerMethodField(help_text="It has put itself off until later.")

    class Meta:
        model = Job
        exclude = ["arguments", "group", "reviewed"]

    def get_postponed(self, job: Job) -> bool:
        is_waiting = job.state == Job.State.QUEUED and bool(job.reason)
        return is_waiting and job.not_before > timezone.now()


class JobFilter(filters.FilterSet):
    project = filters.NumberFilter()
    unfinished = filters.BooleanFilter(method="still_to_end")

    class Meta:
        model = Job
        fields = ["id", "kind", "state"]

    def still_to_end(self, jobs: Any, name: str, wanted: bool) -> Any:
        condition = Q(state__in=Job.UNFINISHED)
        return jobs.filter(condition if wanted else ~condition)


def accepted(queued: Job | list[Job]) -> Response:
    data = JobSerializer(queued, many=isinstance(queued, list)).data
    return Response(data, status.HTTP_202_ACCEPTED)


class JobViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    queryset = Job.objects.select_related("project")
    serializer_class = JobSerializer
    filterset_class = JobFilter

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job's work as a new job."""
        return accepted(services.retry(self.get_object()))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """End a queued or running job. One that has ended in another way is refused."""
        return Response(JobSerializer(services.cancel(self.get_object())).data)
