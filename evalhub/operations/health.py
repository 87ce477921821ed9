from django.db import Error
from django.http import HttpRequest, JsonResponse

from evalhub.jobs.services import are_stalled


def health(request: HttpRequest) -> JsonResponse:
    try:
        stalled = are_stalled()
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok", "jobs": "stalled" if stalled else "running"})
