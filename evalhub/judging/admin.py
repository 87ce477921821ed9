from django.contrib import admin

from evalhub.core.console import site
from evalhub.core.lists import ListOfPages, VisibleChoices
from evalhub.judging.models import Campaign


@admin.register(Campaign, site=site)
class CampaignAdmin(ListOfPages):
    page_route = "campaign"
    add_route = "new-campaign"
    list_display = ["page", "corpus", "state", "per_item", "created"]
    list_filter = [("corpus", VisibleChoices), "state"]
    empty_hint = "Start one to have people judge your versions. They need only a link."
