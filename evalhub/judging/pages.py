"""The console's pages for campaigns and their results."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from evalhub.accounts.models import Role
from evalhub.core.console import Request, deletion_page, editable, form_page, page, route, visible
from evalhub.core.validation import named
from evalhub.corpora.models import Corpus
from evalhub.judging.analysis import results, standings
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import Assignment, Campaign, JudgmentImport
from evalhub.judging.session import links
from evalhub.judging.setup import services
from evalhub.judging.setup.forms import CampaignForm
from evalhub.scores import charts
from evalhub_client.operations.judging import JUDGE_ACTIONS
from scoring import InputError

REMARKS_SHOWN = 20


def new_campaign(request: Request) -> HttpResponse:
    if not request.user.has_role(Role.MANAGER):
        raise PermissionDenied("Only managers and owners can start a campaign.")
    corpora = (
        Corpus.objects.allowed(request.user, Role.MANAGER)
        .filter(submissions__isnull=False)
        .distinct()
    )
    corpus = {str(one.pk): one for one in corpora}.get(request.GET.get("corpus", ""))
    if corpus is None:
        return page(request, "judging/choose.html", "New campaign", corpora=corpora)
    form = CampaignForm(corpus, request.POST or None)

    def draft(**_: Any) -> HttpResponse:
        return redirect("campaign", services.create_campaign(corpus, **form.arguments()).pk)

    return form_page(request, form, f"New campaign on {corpus}", "", draft, "judging/new.html")


def campaign_page(request: Request, campaign: int) -> HttpResponse:
    found = visible(request, Campaign, campaign)
    if request.method == "POST":
        found.require_role(request.user, Campaign.editor_role)
        try:
            _act(found, request.POST)
        except InputError as refusal:
            messages.error(request, str(refusal))
        return redirect("campaign", campaign)
    may_edit = found.editable_by(request.user)
    overview = standings.overview(found)

    def link(path: str | None) -> str | None:
        return request.build_absolute_uri(path) if may_edit and path else None

    by_name = {standing["judge"]: standing for standing in overview["judges"]}
    judges = [
        (judge, by_name.get(judge.name), link(links.judge_path(judge)))
        for judge in found.judges.all()
    ]
    remarks = (
        Assignment.objects.filter(judge__campaign=found).exclude(comment="").order_by("-updated")
    )
    context = {
        "campaign": found,
        "may_edit": may_edit,
        "judges": judges,
        "progress": overview,
        "open_link": link(links.open_path(found)),
    }
    context |= {"remarks": remarks.select_related("judge", "item")[:REMARKS_SHOWN]}
    return page(
        request, "judging/campaign.html", found.name, **context, **_results(found.corpus, found)
    )


def _act(campaign: Campaign, posted: Any) -> None:
    if "state" in posted:
        services.set_state(campaign, posted["state"])
    elif posted.get("open_link") in services.LINK_ACTIONS:
        services.set_open_link(campaign, posted["open_link"])
    elif "shares" in posted:
        services.set_shares(campaign, posted["shares"] == "equal")
    elif changes := JUDGE_ACTIONS.get(posted.get("action")):
        services.change_judge(named(campaign.judges.all(), posted.get("judge", "")), **changes)
    else:
        services.add_judge(
            campaign, posted.get("name", "").strip(), posted.get("group", "").strip()
        )


def judgments(request: Request, corpus: int) -> HttpResponse:
    found = visible(request, Corpus, corpus)
    context = {"may_edit": found.editable_by(request.user), **_results(found, None)}
    context["imports"] = JudgmentImport.objects.filter(campaign__corpus=found)
    return page(request, "judging/judgments.html", found.name, **context)


def remove_import(request: Request, judgmentimport: int) -> HttpResponse:
    found = editable(request, JudgmentImport, judgmentimport)
    afterwards = reverse("judgments", args=[found.campaign.corpus_id])
    return deletion_page(request, ImportRemoval(found), afterwards)


def _results(corpus: Corpus, campaign: Campaign | None) -> dict[str, Any]:
    found, jobs = results.question(corpus, campaign).answer_at_once()
    if found is None:
        return {"corpus": corpus, "jobs": jobs}
    sections = [
        {"name": name, **result, **_layout(result["systems"])}
        for name, result in found["criteria"].items()
    ]
    return {"corpus": corpus, "jobs": jobs, "criteria": sections, "notes": found["notes"]}


def _layout(systems: list[results.SystemResult]) -> dict[str, Any]:
    spans = {
        one["submission"]: charts.span_of(one["low"], one["mean"], one["high"]) for one in systems
    }
    entries: list[Any] = systems
    titles = {"domains": "By domain", "groups": "By judge group", "errors": "Errors by kind"}
    names = {field: sorted({name for one in entries for name in one[field]}) for field in titles}
    breakdowns = [(titles[field], field, found) for field, found in names.items() if found]
    return {"bars": charts.interval_bars(spans), "breakdowns": breakdowns}


urlpatterns = [
    route("campaign/new/", new_campaign, "new-campaign"),
    route("campaign/<int:campaign>/", campaign_page, "campaign"),
    route("corpus/<int:corpus>/judgments/", judgments, "judgments"),
    route("import/<int:judgmentimport>/delete/", remove_import, "delete-import"),
]
