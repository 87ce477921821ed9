"""How far each judge of a campaign has come, and whether they can finish it."""

from typing import Literal, TypedDict

from evalhub.judging import checks, counts, pool
from evalhub.judging.models import Assignment, Campaign, Judge

Status = Literal["not started", "working", "finished", "removed", "excluded"]


class Standing(TypedDict):
    judge: str
    group: str
    status: Status
    done: int
    share: int
    """About how many answers fall to them in all."""
    late: int
    last_active: str | None


class Overview(counts.Progress):
    judges: list[Standing]


def overview(campaign: Campaign) -> Overview:
    leased = Assignment.objects.filter(judge__campaign=campaign, state=Assignment.State.LEASED)
    in_hand = set(leased.values_list("judge", flat=True))
    judges = [_standing(judge, judge.pk in in_hand) for judge in campaign.judges.all()]
    found = counts.progress(campaign)
    to_do = found["judgments_wanted"] - found["judgments_done"]
    has_work = any(one["status"] in ("not started", "working") for one in judges)
    is_stuck = campaign.state == Campaign.State.OPEN and to_do and not has_work
    if is_stuck and not campaign.has_open_link and not found["problems"]:
        found["problems"].append(
            f"Judgments left that none of these judges can give: {to_do:,}. Add a judge."
        )
    return {**found, "judges": judges}


def _standing(judge: Judge, has_one_in_hand: bool) -> Standing:
    status, share = _status(judge, has_one_in_hand), judge.done
    if status in ("not started", "working"):
        firsts = max(judge.share - judge.firsts - judge.skipped, 1)
        share += firsts + checks.expected(firsts, judge.campaign.checks)
    return {
        "judge": judge.name,
        "group": judge.group,
        "status": status,
        "done": judge.done,
        "share": share,
        "late": judge.late,
        "last_active": judge.last_active.isoformat(timespec="seconds")
        if judge.last_active
        else None,
    }


def _status(judge: Judge, has_one_in_hand: bool) -> Status:
    if not judge.is_at_work:
        return "excluded" if judge.excluded else "removed"
    is_imported = judge.campaign.state == Campaign.State.IMPORTED
    if is_imported or not (has_one_in_hand or pool.available(judge, 1)):
        return "finished"
    return "working" if judge.revision else "not started"
