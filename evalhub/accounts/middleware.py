"""Gives short answers to requests that cannot be served, and names who makes the others."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from evalhub.accounts.changes import Actor, acting
from evalhub.accounts.validation import as_refusal
from evalhub.formats.limits import FILE_BYTES


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > FILE_BYTES:
            return _refusal(request, f"An upload may be {FILE_BYTES // 1024**3} GB at most.", 413)
        if "%00" in request.get_full_path():
            return _refusal(request, "An address cannot hold a NUL character.", 400)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = as_refusal(error)
        return _refusal(request, str(refusal), 400) if refusal else None


def actor_middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def named(request: HttpRequest) -> HttpResponse:
        via = "API" if request.path.startswith("/api/") else "page"
        with acting(Actor(lambda: request.user.get_username() or "A guest", via)):
            return respond(request)

    return named


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "refused.html", {"reason": reason}, status=status)
