from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect

from evalhub.accounts.console import Request, ScopedAdmin, VisibleChoices, link, site
from evalhub.judging.models import Campaign


@admin.register(Campaign, site=site)
class CampaignAdmin(ScopedAdmin):
    list_display = ["page", "corpus", "state", "per_item", "created"]
    list_display_links = None
    list_filter = [("corpus", VisibleChoices), "state"]
    fields = ["page", "corpus", "state"]
    empty_hint = "Start one to have people judge your versions. They need only a link."

    def has_change_permission(self, request: Request, obj: Any = None) -> bool:
        return False

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("new-campaign")

    @admin.display(description="Name", ordering="name")
    def page(self, campaign: Campaign) -> str:
        return link(campaign, "campaign", campaign.pk)
