"""Gives short answers to requests that cannot be served, and names who makes the others."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse

from evalhub.core.changes import Actor, acting
from evalhub.core.memo import only_reading
from evalhub.core.refusals import PAST_A_LIMIT, body_limit, refusal
from evalhub.core.validation import as_refusal

_TRIED = "evalhub.tried_before"


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        limit = body_limit(request.path, request.content_type or "")
        if length.isdecimal() and int(length) > limit.size:
            return refusal(request.path, limit.reason, 413)
        if "%00" in request.get_full_path():
            return refusal(request.path, "An address cannot hold a NUL character.", 400)
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        """Parse a page's form before the CSRF check does, whose errors no middleware is shown."""
        if not getattr(view, "csrf_exempt", False):
            try:
                request.POST  # noqa: B018
            except tuple(PAST_A_LIMIT) as error:
                return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if reason := PAST_A_LIMIT.get(type(error)):
            return refusal(request.path, reason, 413)
        if refused := as_refusal(error):
            return refusal(request.path, str(refused), 400)
        # A page makes many queries, and a deletion between two can break it. A real fault recurs.
        is_expected = isinstance(error, Http404 | PermissionDenied | SuspiciousOperation)
        if request.method == "GET" and not is_expected and not request.META.get(_TRIED):
            request.META[_TRIED] = True
            return self.get_response(request)
        return None


def actor_middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def named(request: HttpRequest) -> HttpResponse:
        via = "API" if request.path.startswith("/api/") else "page"
        with acting(Actor(lambda: request.user.get_username() or "A guest", via)):
            return respond(request)

    return named


def memo_middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def remembering(request: HttpRequest) -> HttpResponse:
        with only_reading() if request.method == "GET" else nullcontext():
            return respond(request)

    return remembering
