"""Setting campaigns up and running them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.formats import limits
from evalhub.judging import pool
from evalhub.judging.items import fill_pool
from evalhub.judging.models import Campaign, Criterion, Judge, new_nonce
from evalhub.judging.protocols import Protocol, protocol_from
from evalhub.judging.sampling import Sampler
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission, submissions_of
from scoring import InputError
from scoring.arrays import Array

MAX_JUDGES = 2000
MAX_SIDE_BY_SIDE = 8
_MOVES = {"open": ("draft", "paused"), "paused": ("open",), "closed": ("draft", "open", "paused")}


@transaction.atomic
def create_campaign(
    corpus: Corpus,
    name: str,
    criteria: Sequence[str | dict[str, Any]],
    *,
    versions: Sequence[str] = (),
    sample: int | None = None,
    judges: Sequence[str] = (),
    among: Array | None = None,
    **settings: Any,
) -> Campaign:
    """A draft, whose effort can be read before it is opened.

    `judges` are `NAME` or `NAME:GROUP`. `settings` are seed, per_item, checks, changed_only and
    selection, which says what the segments marked in `among` are.
    """
    check_fields(Campaign, name=name, **settings)
    campaign, is_new = corpus.campaigns.get_or_create(name=name, defaults=settings)
    if not is_new or name == Campaign.State.IMPORTED:
        raise InputError(f"{corpus} has a campaign {name!r} already.")
    chosen = [find_submission(corpus, version) for version in versions] or list(
        submissions_of(corpus)
    )
    submissions = list(dict.fromkeys(chosen))
    protocols = [_fitted(protocol_from(wanted), corpus) for wanted in criteria]
    _check_design(campaign, protocols, submissions, sample)
    for submission in submissions:
        campaign.entrants.create(submission=submission)
    _check_judge_count(len(judges))
    for judge in judges:
        person, _, group = judge.partition(":")
        add_judge(campaign, person.strip(), group.strip())
    sampler = Sampler(corpus, submissions, campaign.seed, campaign.changed_only, among)
    # Those that show no reference come first, so that every judge rates them before seeing one.
    protocols.sort(key=lambda protocol: protocol.shows != "nothing")
    fill_pool([add_criterion(campaign, protocol) for protocol in protocols], sampler, sample)
    record("Added", campaign)
    return campaign


def _fitted(protocol: Protocol, corpus: Corpus) -> Protocol:
    """A corpus with only one side shows that one."""
    if protocol.shows == "nothing" or (corpus.has_source and corpus.has_references):
        return protocol
    return replace(protocol, shows="source" if corpus.has_source else "reference")


def _check_design(
    campaign: Campaign, protocols: list[Protocol], submissions: list[Submission], sample: int | None
) -> None:
    count, widgets = len(submissions), {protocol.widget for protocol in protocols}
    side_by_side = any(protocol.whole_documents for protocol in protocols)
    problems = {
        "needs a version to judge; submit one first": not count,
        "needs at least one criterion": not protocols,
        f"can have {limits.CRITERIA} criteria at most": len(protocols) > limits.CRITERIA,
        "names a criterion twice": len({protocol.name for protocol in protocols}) < len(protocols),
        "needs a sample of at least one segment": sample is not None and sample < 1,
        "needs 1 to 100 judgments per item": not 1 <= campaign.per_item <= 100,
        "can spend at most 50% on checks": campaign.checks > 50,
        "needs exactly two versions to take only what changed": campaign.changed_only
        and count != 2,
        "needs two or more versions for pairwise preference": "pair" in widgets and count < 2,
        f"can show {MAX_SIDE_BY_SIDE} versions side by side at most": side_by_side
        and count > MAX_SIDE_BY_SIDE,
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"The campaign {problem}.")


def add_criterion(campaign: Campaign, protocol: Protocol) -> Criterion:
    """A corpus's results pool criteria by name, so one name has one scale."""
    for other in Criterion.objects.filter(campaign__corpus=campaign.corpus_id, name=protocol.name):
        if _measure(other.protocol) != _measure(protocol):
            scale = f"{other.protocol.low:g}-{other.protocol.high:g}"
            raise InputError(
                f"{other.campaign} judges {protocol.name} in another way, on the scale {scale}. "
                "Give this criterion another name."
            )
    return campaign.criteria.create(name=protocol.name, definition=asdict(protocol))


def _measure(protocol: Protocol) -> tuple[Any, ...]:
    special = protocol.widget if protocol.widget in ("mqm", "pair") else ""
    weights = protocol.weights if special else {}
    return protocol.low, protocol.high, protocol.whole_documents, special, weights


def set_state(campaign: Campaign, state: str) -> None:
    allowed = (state, *_MOVES.get(state, ())) if state in _MOVES else ()
    if not Campaign.objects.filter(pk=campaign.pk, state__in=allowed).update(state=state):
        raise InputError(f"A campaign that is {campaign.state} cannot become {state}.")
    campaign.state = state
    record("Changed", campaign, f"now {state}")


def _check_judge_count(count: int) -> None:
    if count > MAX_JUDGES:
        raise InputError(f"A campaign can have {MAX_JUDGES:,} judges at most.")


def add_judge(campaign: Campaign, name: str, group: str = "", simulated: bool = False) -> Judge:
    check_fields(Judge, name=name, group=group)
    _check_judge_count(campaign.judges.count() + 1)
    judge, is_new = campaign.judges.get_or_create(
        name=name, defaults={"group": group, "simulated": simulated}
    )
    if not is_new:
        raise InputError(f"{campaign} has a judge {name!r} already.")
    if campaign.state != Campaign.State.IMPORTED:
        record("Added", judge, f"in {campaign}")
    return judge


JUDGE_ACTIONS: dict[str, dict[str, Any]] = {
    "remove": {"active": False},
    "restore": {"active": True},
    "exclude": {"excluded": True},
    "include": {"excluded": False},
    "new-link": {"new_link": True},
}


@transaction.atomic
def change_judge(judge: Judge, new_link: bool = False, **changes: Any) -> Judge:
    """`changes` are group, active and excluded. A removed judge's open item returns to the pool."""
    check_fields(Judge, **changes)
    link = {"nonce": new_nonce()} if new_link else {}  # the nonce in hand may have been revoked
    Judge.objects.filter(pk=judge.pk).update(**changes, **link)
    judge.refresh_from_db()
    told = [f"{name} {value}".lower() for name, value in changes.items()] + ["new link"] * new_link
    record("Changed", judge, ", ".join(told))
    if not judge.active:
        pool.take_back(judge.assignments.all())
    return judge
