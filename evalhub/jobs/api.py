from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.rest import ScopedView
from evalhub.jobs import services
from evalhub.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        exclude = ["arguments", "group", "reviewed"]


def accepted(queued: Job | list[Job]) -> Response:
    data = JobSerializer(queued, many=isinstance(queued, list)).data
    return Response(data, status.HTTP_202_ACCEPTED)


class JobViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["project", "kind", "state"]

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
