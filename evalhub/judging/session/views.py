"""The judge's page. The link is the only credential, so there is no cookie for CSRF to ride."""

import json
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods

from evalhub.judging.models import Campaign
from evalhub.judging.session import links, work
from evalhub.judging.session.envelopes import NOT_AN_OBJECT, envelope_of
from evalhub.judging.setup import services
from scoring import InputError


@require_GET
@never_cache
def judge_page(request: HttpRequest, key: str) -> HttpResponse:
    try:
        judge = work.judge_for(key)
    except PermissionDenied as refusal:
        return _dead_link(request, str(refusal))
    context = {"corpus": judge.campaign.corpus, "identity": links.identity_of(judge)}
    return render(request, "judging/judge.html", context)


def _dead_link(request: HttpRequest, reason: str) -> HttpResponse:
    """A judge has no use for the console's page, which leads to its sign-in."""
    return render(request, "judging/dead_link.html", {"reason": reason}, status=403)


@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def judge_work(request: HttpRequest, key: str) -> JsonResponse:
    try:
        if request.method == "GET":
            return JsonResponse(work.look(key, envelope_of(request.GET.dict()).sequence))
        return JsonResponse(work.submit(key, _json(request)))
    except work.AnsweredElsewhere as refusal:
        return JsonResponse({"detail": str(refusal), "conflict": True}, status=409)
    except InputError as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400)
    except PermissionDenied as refusal:
        return JsonResponse({"detail": str(refusal)}, status=403)


def _json(request: HttpRequest) -> Any:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError) as error:
        raise InputError(NOT_AN_OBJECT) from error


@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, key: str) -> HttpResponse:
    """An open link. A name that has joined before is asked whether it is the same person."""
    number, nonce = links.read_key("guests", key)
    campaigns = Campaign.objects.exclude(state=Campaign.State.CLOSED)
    campaign = campaigns.filter(pk=number, open_nonce=nonce).first() if nonce else None
    if campaign is None:
        reason = "This link is not valid, or its campaign is closed. Ask whoever sent it."
        return _dead_link(request, reason)
    if request.method == "GET":
        return render(request, "judging/join.html")
    name = " ".join(request.POST.get("name", "").replace("\0", "").split())
    try:
        guest, is_new = services.join(campaign, name)
    except InputError as refusal:
        return render(request, "judging/join.html", {"name": name, "problem": refusal})
    if is_new or "again" in request.POST:
        return redirect(str(links.judge_path(guest)))
    return render(request, "judging/join.html", {"name": name, "known": guest})


urlpatterns = [
    path("judge/<str:key>/", judge_page, name="judge"),
    path("judge/<str:key>/work/", judge_work, name="judge-work"),
    path("join/<str:key>/", join, name="join"),
]
