"""How far each judge of a campaign has come, and whether they can finish it."""

from typing import Literal, TypedDict

from evalhub.judging import counts
from evalhub.judging.models import Campaign, Judge
from evalhub.judging.session import checks, pool

Status = Literal["not started", "working", "stopped", "finished", "removed", "excluded"]


class Standing(TypedDict):
    judge: str
    group: str
    status: Status
    done: int
    share: int
    """About how many answers fall to them in all."""
    late: int
    last_active: str | None


class Overview(counts.CampaignProgress):
    judges: list[Standing]


def overview(campaign: Campaign) -> Overview:
    with_work = pool.judges_with_work(campaign)
    judges = [_standing(judge, judge.pk in with_work) for judge in campaign.judges.all()]
    found = counts.progress(campaign)
    to_do = found["judgments_wanted"] - found["judgments_done"]
    is_stuck = campaign.state == Campaign.State.OPEN and to_do and not with_work
    if is_stuck and not campaign.has_open_link and not found["problems"]:
        found["problems"].append(
            f"Judgments left that none of these judges can give: {to_do:,}. Add a judge."
        )
    return {**found, "judges": judges}


def _standing(judge: Judge, has_work: bool) -> Standing:
    share = judge.done
    latest = judge.last_active
    if has_work and judge.is_at_work:
        firsts = max(judge.share - judge.firsts - judge.skipped, 1)
        share += firsts + checks.expected(firsts, judge.campaign.checks)
    return {
        "judge": judge.name,
        "group": judge.group,
        "status": _status(judge, has_work),
        "done": judge.done,
        "share": share,
        "late": judge.late,
        "last_active": latest.isoformat(timespec="seconds") if latest else None,
    }


def _status(judge: Judge, has_work: bool) -> Status:
    if not judge.is_at_work:
        return "excluded" if judge.excluded else "removed"
    if not has_work:
        return "finished"
    if not judge.revision:
        return "not started"
    return "working" if judge.campaign.is_running else "stopped"
