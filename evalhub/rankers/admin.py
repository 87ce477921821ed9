from django.contrib import admin

from evalhub.core.console import link, site
from evalhub.core.lists import ListOfPages, VisibleChoices
from evalhub.rankers.models import Ranker, Ranking
from evalhub.rankers.rankings import as_it_stands


@admin.register(Ranker, site=site)
class RankerAdmin(ListOfPages):
    page_route = "ranker"
    add_route = "new-ranker"
    list_display = ["page", "project", "predicts", "created", "verdict"]
    list_filter = [("project", VisibleChoices)]
    empty_hint = "Train one on documents with references or judgments, to rank new ones without."

    @admin.display(description="Predicts")
    def predicts(self, ranker: Ranker) -> str:
        return f"{ranker.summary['label']} of {ranker.level}s"


@admin.register(Ranking, site=site)
class RankingAdmin(ListOfPages):
    page_route = "ranking"
    list_display = ["page", "ranked_by", "accepts", "created", "remove"]
    list_select_related = ["ranker", "submission__corpus", "submission__version__system"]
    empty_hint = "Open a ranker, and choose a version for it to rank."

    @admin.display(description="Ranker")
    def ranked_by(self, ranking: Ranking) -> str:
        return link(ranking.ranker, "ranker", ranking.ranker_id)

    @admin.display(description="Decision")
    def accepts(self, ranking: Ranking) -> str:
        ranking = as_it_stands(ranking)
        return f"{ranking.accepted:,} of {ranking.size:,}. {ranking.decision}"
