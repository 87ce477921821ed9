"""A judge at work: their next item, an earlier one, and their answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from evalhub.judging import answers, counts, links, pool, screens
from evalhub.judging.models import Assignment, Campaign, Criterion, Judge
from evalhub.judging.protocols import Protocol
from scoring import InputError

State = Assignment.State
LONGEST_ANSWER_SECONDS = 600  # more than this is a break
_POOL_COUNT_SECONDS = 10


def judge_for(key: str, lock: bool = False) -> Judge:
    number, nonce = links.read_key("judge", key)
    judges = (
        Judge.objects.select_for_update(of=["self"], no_key=True) if lock else Judge.objects.all()
    )
    try:
        return judges.select_related("campaign").get(pk=number, nonce=nonce, active=True)
    except Judge.DoesNotExist:
        raise PermissionDenied(
            "This link is not valid. Ask whoever sent it for a new one."
        ) from None


@contextmanager
def _at_work(key: str) -> Iterator[Judge]:
    """The judge, under their row lock. Their place and counts are saved at the end."""
    with transaction.atomic():
        judge = judge_for(key, lock=True)
        before = judge.sequence, judge.revision
        yield judge
        if before != (judge.sequence, judge.revision):
            judge.save(
                update_fields=["sequence", "cursor", "done", "checks", "skipped", "revision"]
            )


def look(key: str, sequence: int | None = None) -> dict[str, Any]:
    """The assignment of that number, or else the one to work on."""
    pool.reclaim(judge_for(key), always=True)
    with _at_work(key) as judge:
        if judge.campaign.state != Campaign.State.OPEN:
            return {"status": judge.campaign.state}
        wanted = _locked(judge, min(sequence or judge.sequence, judge.sequence))
        going_back = wanted and sequence == wanted.sequence and wanted.state != State.LEASED
        return _reply(judge, wanted if going_back else _current(judge, wanted))


def submit(key: str, sequence: int, sent: dict[str, Any]) -> dict[str, Any]:
    """Store the answer, and give what comes next. Sending the same again changes nothing."""
    with _at_work(key) as judge:
        # A pause stops new items, and still takes an answer that was on its way.
        if judge.campaign.state not in (Campaign.State.OPEN, Campaign.State.PAUSED):
            raise InputError("This campaign is closed, so the answer was not saved.")
        if not (assignment := _locked(judge, sequence)):
            raise InputError("That item was not given to you.")
        holds_an_item_lock = _record(judge, assignment, sent)
        if judge.campaign.state != Campaign.State.OPEN:
            return {"status": judge.campaign.state}
        following = None if holds_an_item_lock or sequence < judge.sequence else pool.lease(judge)
    if following:
        pool.reclaim(judge, always=False)
        return _reply(judge, following)
    return look(key, sequence + 1)


def _locked(judge: Judge, sequence: int) -> Assignment | None:
    rows = judge.assignments.select_for_update(of=["self"]).select_related("item")
    return next(iter(rows.filter(sequence=sequence)), None)


def _current(judge: Judge, latest: Assignment | None) -> Assignment | None:
    if latest and (
        latest.state == State.LEASED or (latest.state == State.EXPIRED and pool.retake(latest))
    ):
        latest.state, latest.updated = State.LEASED, timezone.now()
        latest.save(update_fields=["state", "updated"])
        return latest
    return pool.lease(judge)


def _record(judge: Judge, assignment: Assignment, sent: dict[str, Any]) -> bool:
    """Whether the item's places changed. Leasing must then wait for a new transaction, since
    taking a second item lock out of order could deadlock."""
    texts = [passage[1] for passage in screens.shown_translations(assignment)]
    answer = answers.checked(_protocol(assignment), texts, sent)
    answer = answer._replace(scores=screens.turned(answer.scores, -assignment.rotation))
    before = answers.Answer(assignment.scores, assignment.spans, assignment.comment)
    if answer == before:
        return False
    if (
        assignment.state != State.LEASED
        and assignment.item.blind
        and not pool.still_blind(judge, assignment.item)
    ):
        raise InputError("You have seen more of this text since, so this rating stays as it is.")
    changes: dict[str, Any] = {**answer._asdict(), "updated": timezone.now()}
    if assignment.state in (State.LEASED, State.EXPIRED):
        changes["seconds"] = _seconds(sent.get("seconds"))
    else:
        changes["history"] = [
            *assignment.history[-99:],
            {**before._asdict(), "at": assignment.updated.isoformat()},
        ]
    had_place = assignment.state in (State.LEASED, State.DONE)
    if answer.scores:
        changes["state"] = State.DONE if had_place or pool.retake(assignment) else State.LATE
    else:
        changes["state"] = State.SKIPPED
        if had_place:
            pool.release(assignment)
    Assignment.objects.filter(pk=assignment.pk).update(**changes)
    _count(judge, assignment, changes["state"])
    return had_place != bool(answer.scores)


def _count(judge: Judge, assignment: Assignment, state: str) -> None:
    done, skipped = ((state == x) - (assignment.state == x) for x in (State.DONE, State.SKIPPED))
    judge.done, judge.revision = judge.done + done, judge.revision + 1
    if assignment.kind == Assignment.Kind.FIRST:
        judge.skipped += skipped
    else:
        judge.checks += done


def _seconds(sent: Any) -> float | None:
    return min(sent, LONGEST_ANSWER_SECONDS) if type(sent) in (int, float) and sent >= 0 else None


def _protocol(assignment: Assignment) -> Protocol:
    return _stored_protocol(assignment.item.criterion_id)


@lru_cache(maxsize=256)
def _stored_protocol(criterion: int) -> Protocol:
    """A criterion never changes, and its id is never used again."""
    return Criterion.objects.get(pk=criterion).protocol


def _reply(judge: Judge, assignment: Assignment | None) -> dict[str, Any]:
    if assignment is None:
        return {"status": "finished", "latest": judge.sequence}
    item = screens.screen(assignment, _protocol(assignment))
    return {
        "status": "open",
        "latest": judge.sequence,
        "left": _share_left(judge.campaign),
        "item": item,
    }


def _share_left(campaign: Campaign) -> int:
    """About how many items are left for each judge. It is counted only every few seconds."""

    def count() -> int:
        progress = counts.progress(campaign)
        in_hand = Assignment.objects.filter(
            judge__campaign=campaign, state=State.LEASED, kind=Assignment.Kind.FIRST
        )
        places = progress["judgments_wanted"] - progress["judgments_done"] - in_hand.count()
        return -(-places // max(campaign.judges.filter(active=True).count(), campaign.per_item))

    return cache.get_or_set(f"left-{campaign.pk}", count, _POOL_COUNT_SECONDS) or 0
