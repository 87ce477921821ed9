"""How much is judged, read from the counts that judges and criteria keep."""

from typing import TypedDict

from django.db.models import Aggregate, Count, F, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from evalhub.judging.models import Assignment, Campaign, Judge
from evalhub.judging.session import checks


class CampaignProgress(TypedDict):
    """Excluded judges' work is not in it. Answers are judgments, and the checks among them."""

    items: int
    judgments_wanted: int
    judgments_done: int
    answers_wanted: int
    answers_done: int
    saved_by_identical_outputs: int
    skipped: int
    late: int
    estimated_hours: float
    problems: list[str]


def progress(campaign: Campaign) -> CampaignProgress:
    judges = campaign.judges.filter(excluded=False).aggregate(
        firsts=Sum(F("done") - F("checks"), default=0),
        answers=Sum("done", default=0),
        skips=Sum("skipped", default=0),
        too_late=Sum("late", default=0),
        at_work=Count("pk", filter=Q(active=True)),
    )
    fields = ("item_count", "asked", "shared", "seconds")
    items, asked, shared, seconds = campaign.criteria.aggregate(
        **{f"all_{name}": Sum(name, default=0) for name in fields}
    ).values()
    each = campaign.per_item
    at_work = judges["at_work"]
    to_do = max(asked * each - judges["firsts"], 0)  # imported ones were never asked
    problems = []
    needs_more = at_work < each and to_do and not campaign.has_open_link
    if needs_more and campaign.state in ("draft", "open"):
        problems.append(f"Too few judges: it has {at_work}, and each item needs {each}.")
    return {
        "items": items,
        "judgments_wanted": judges["firsts"] + to_do,
        "judgments_done": judges["firsts"],
        "answers_wanted": judges["answers"] + to_do + checks.expected(to_do, campaign.checks),
        "answers_done": judges["answers"],
        "saved_by_identical_outputs": shared * each,
        "skipped": judges["skips"],
        "late": judges["too_late"],
        "estimated_hours": seconds * each / (1 - campaign.checks / 100) / 3600,
        "problems": problems,
    }


def judgment_count(campaign: Campaign) -> int:
    return int(campaign.judges.aggregate(n=Sum("done", default=0))["n"])


def recount(judges: QuerySet[Judge]) -> None:
    """After their assignments were written in bulk."""

    def own(value: Aggregate) -> Coalesce:
        rows = Assignment.objects.filter(judge=OuterRef("pk")).values("judge")
        return Coalesce(Subquery(rows.annotate(value=value).values("value")), 0)

    done = Q(state=Assignment.State.DONE)
    first = Q(kind=Assignment.Kind.FIRST)
    judges.update(
        sequence=own(Max("sequence")),
        done=own(Count("pk", filter=done)),
        checks=own(Count("pk", filter=done & ~first)),
        skipped=own(Count("pk", filter=first & Q(state=Assignment.State.SKIPPED))),
        late=own(Count("pk", filter=Q(state=Assignment.State.LATE))),
        revision=F("revision") + 1,
    )
