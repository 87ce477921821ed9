"""The limits on a request, and the reply to one that cannot be served."""

from typing import NamedTuple

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string

from evalhub.formats import limits


class BodyLimit(NamedTuple):
    size: int
    reason: str


UPLOAD = BodyLimit(
    limits.FILE_BYTES, f"An upload may be {limits.FILE_BYTES / 1024**3:g} GB at most."
)
IN_MEMORY = BodyLimit(
    limits.REQUEST_BYTES,
    f"A request may be {limits.REQUEST_BYTES / limits.MEGABYTE:g} MB at most, apart from its "
    "files. Upload more than that as a file.",
)
PUBLIC = BodyLimit(
    limits.PUBLIC_REQUEST_BYTES,
    f"A request to this page may be {limits.PUBLIC_REQUEST_BYTES / limits.MEGABYTE:g} MB at most.",
)
LONG_HEADERS = f"A request's address and headers may be {limits.HEADER_BYTES // 1024} KB at most."
PAST_A_LIMIT: dict[type[Exception], str] = {
    RequestDataTooBig: IN_MEMORY.reason,
    TooManyFieldsSent: f"A form or a query may have {limits.REQUEST_FIELDS:,} fields at most.",
    TooManyFilesSent: f"A request may have {limits.REQUEST_FILES} files at most. Send a zip.",
}
"""What Django raises as it parses a request."""


def body_limit(path: str, content_type: str) -> BodyLimit:
    if not path.startswith(("/api/", "/admin/")):
        return PUBLIC
    return UPLOAD if content_type.lower().startswith("multipart/form-data") else IN_MEMORY


def refusal(path: str, reason: str, status: int) -> HttpResponse:
    if path.startswith("/api/"):
        return as_json(reason, status)
    return HttpResponse(render_to_string("refused.html", {"reason": reason}), status=status)


def as_json(reason: str, status: int) -> JsonResponse:
    return JsonResponse({"detail": reason}, status=status)
