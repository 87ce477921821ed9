"""A judge at work: their next item, an earlier one, and their answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from evalhub.judging.models import Assignment, Campaign, Criterion, Judge
from evalhub.judging.protocols import Protocol
from evalhub.judging.session import answers, checks, links, pool, screens
from evalhub.judging.session.envelopes import Envelope, envelope_of
from scoring import InputError

State = Assignment.State
_COUNTED_EXACTLY = 50
_ITEMS_READ = 2500  # to count a judge's own items, everyone's between them are read too
_OWN_FIELDS = [
    "sequence",
    "cursor",
    "done",
    "checks",
    "skipped",
    "late",
    "revision",
    "doubted",
    "last_active",
]
_LATE = "That answer is kept, but does not count: {}."


class AnsweredElsewhere(InputError):
    """The stored answer is not the one that the sender had seen."""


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
            judge.save(update_fields=_OWN_FIELDS)


def _status(judge: Judge) -> str:
    return "finished" if judge.excluded and judge.campaign.state == "open" else judge.campaign.state


def look(key: str, sequence: int | None = None) -> dict[str, Any]:
    """The assignment of that number, or else the one to work on."""
    pool.reclaim(judge_for(key), always=True)
    with _at_work(key) as judge:
        if _status(judge) != Campaign.State.OPEN:
            return _resting(judge, _status(judge))
        wanted = _locked(judge, min(sequence or judge.sequence, judge.sequence))
        going_back = wanted and sequence == wanted.sequence and wanted.state != State.LEASED
        return _reply(judge, wanted if going_back else _current(judge, wanted))


def submit(key: str, sent: dict[str, Any]) -> dict[str, Any]:
    """Store the answer, and give what comes next. Sending the same again changes nothing."""
    envelope = envelope_of(sent)
    sequence = envelope.sequence or 0
    with _at_work(key) as judge:
        if not (assignment := _locked(judge, sequence)):
            raise InputError("That item was not given to you.")
        holds_an_item_lock = _record(judge, assignment, envelope, sent)
        is_open = _status(judge) == Campaign.State.OPEN
        at_the_end = sequence == judge.sequence and not envelope.stay
        following = _lease(judge) if is_open and at_the_end and not holds_an_item_lock else None
    if following:
        pool.reclaim(judge, always=False)
        reply = _reply(judge, following)
    else:
        reply = look(key, sequence if envelope.stay else sequence + 1)
    if assignment.state == State.LATE:
        closed = judge.campaign.state == Campaign.State.CLOSED
        reason = "the campaign had closed" if closed else "others had finished the item meanwhile"
        reply["notice"] = _LATE.format(reason)
    return reply


def _lease(judge: Judge) -> Assignment | None:
    """The judge's next assignment, or None if nothing is left for them."""
    if assignment := checks.due(judge) or pool.take(judge):
        judge.sequence += 1
        assignment.judge = judge
        assignment.sequence = judge.sequence
        assignment.updated = timezone.now()
        assignment.save(force_insert=True)
    return assignment


def _locked(judge: Judge, sequence: int) -> Assignment | None:
    rows = judge.assignments.select_for_update(of=["self"]).select_related("item")
    return next(iter(rows.filter(sequence=sequence)), None)


def _current(judge: Judge, latest: Assignment | None) -> Assignment | None:
    if latest and (
        latest.state == State.LEASED or (latest.state == State.EXPIRED and pool.retake(latest))
    ):
        latest.state = State.LEASED
        latest.updated = timezone.now()
        latest.save(update_fields=["state", "updated"])
        return latest
    return _lease(judge)


def _record(judge: Judge, assignment: Assignment, envelope: Envelope, sent: dict[str, Any]) -> bool:
    """Whether the item's places changed. Leasing must then wait for a new transaction, since
    taking a second item lock out of order could deadlock."""
    texts = [passage[1] for passage in screens.shown_translations(assignment)]
    answer = _checker(assignment.item.criterion_id).answer(texts, sent)
    answer = answer._replace(scores=screens.turned(answer.scores, -assignment.rotation))
    before = answers.Answer(assignment.scores, assignment.spans, assignment.comment)
    if answer == before:
        return False
    _require_changeable(judge, assignment, envelope.saved)
    changes: dict[str, Any] = {**answer._asdict(), "updated": timezone.now()}
    if screens.saved_mark(assignment):
        earlier = {**before._asdict(), "at": assignment.updated.isoformat()}
        changes["history"] = [*assignment.history[-99:], earlier]
    else:
        changes["seconds"] = envelope.seconds
    had_place = assignment.state in (State.LEASED, State.DONE)
    changes["state"] = _new_state(judge, assignment, had_place, skip=not answer.scores)
    Assignment.objects.filter(pk=assignment.pk).update(**changes)
    _count(judge, assignment, changes["state"])
    assignment.state = changes["state"]
    if assignment.kind != Assignment.Kind.FIRST:
        judge.doubted = checks.is_doubted(judge, assignment, _protocol(assignment))
    return had_place != bool(answer.scores)


def _require_changeable(judge: Judge, assignment: Assignment, seen: str | None) -> None:
    saved = screens.saved_mark(assignment)
    if seen is not None and seen != saved:
        raise AnsweredElsewhere("This item has been answered in another tab or window.")
    if saved and judge.campaign.state == Campaign.State.CLOSED:
        raise InputError("This campaign is closed, so the change was not saved.")
    was_put_aside = assignment.state != State.LEASED
    if was_put_aside and assignment.item.blind and not pool.still_blind(judge, assignment.item):
        raise InputError("You have seen more of this text since, so this rating stays as it is.")


def _new_state(judge: Judge, assignment: Assignment, had_place: bool, skip: bool) -> str:
    """It takes or frees the place on the item. An excluded judge's work holds none."""
    if skip:
        if had_place and not judge.excluded:
            pool.release(assignment)
        return State.SKIPPED
    if judge.campaign.state == Campaign.State.CLOSED:  # its results must not change any more
        return State.LATE
    return State.DONE if had_place or judge.excluded or pool.retake(assignment) else State.LATE


def _count(judge: Judge, assignment: Assignment, state: str) -> None:
    def change(of: str) -> int:
        return int(state == of) - int(assignment.state == of)

    judge.done += change(State.DONE)
    judge.late += change(State.LATE)
    if assignment.kind == Assignment.Kind.FIRST:
        judge.skipped += change(State.SKIPPED)
    else:
        judge.checks += change(State.DONE)
    judge.revision += 1
    judge.last_active = timezone.now()


def _protocol(assignment: Assignment) -> Protocol:
    return _stored_protocol(assignment.item.criterion_id)


@lru_cache(maxsize=256)
def _stored_protocol(criterion: int) -> Protocol:
    """A criterion never changes, and its id is never used again."""
    return Criterion.objects.get(pk=criterion).protocol


@lru_cache(maxsize=256)
def _checker(criterion: int) -> answers.Checker:
    return answers.Checker(_stored_protocol(criterion))


def _resting(judge: Judge, status: str) -> dict[str, Any]:
    """`latest` is the last item that they can go back to."""
    can_go_back = judge.campaign.state == Campaign.State.OPEN and not judge.excluded
    return {"status": status, "latest": judge.sequence if can_go_back else 0, "done": judge.done}


def _reply(judge: Judge, assignment: Assignment | None) -> dict[str, Any]:
    """`done` counts answers, and `left` the items that follow the latest."""
    if assignment is None:
        return _resting(judge, "finished")
    item = screens.screen(assignment, _protocol(assignment))
    if assignment.sequence == judge.sequence and not item["answer"]:
        item["number"] = judge.done + 1
        in_hand = 1
    else:
        own = judge.assignments
        item["number"] = own.filter(state=State.DONE, sequence__lt=assignment.sequence).count() + 1
        in_hand = own.filter(sequence=judge.sequence, state=State.LEASED).count()
    left = _left(judge)
    return {
        "status": "open",
        "latest": judge.sequence,
        "done": judge.done,
        "left": left,
        "total": max(judge.done + in_hand + left, item["number"]),
        "item": item,
    }


def _left(judge: Judge) -> int:
    """With the checks that will come among them. Near the end, the items are counted."""
    firsts = judge.share - judge.firsts - judge.skipped - 1
    most = max(min(_COUNTED_EXACTLY, _ITEMS_READ // judge.hands), 1)
    if not judge.campaign.equal_shares:  # the others may have taken the rest, or may yet
        available = pool.available(judge, most)
        if firsts < 1 or available < min(firsts, most):
            firsts = available
    elif firsts < most:
        firsts = pool.available(judge, most)
    return firsts + checks.expected(firsts, judge.campaign.checks)
