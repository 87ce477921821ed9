"""Setting campaigns up and running them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from evalhub.core.changes import record
from evalhub.core.edits import edit, locked
from evalhub.core.validation import check_fields, settled
from evalhub.corpora.models import Corpus
from evalhub.formats import limits
from evalhub.judging.models import Campaign, Criterion, Judge, new_nonce
from evalhub.judging.protocols import Protocol, protocol_from
from evalhub.judging.session import pool
from evalhub.judging.setup import dealing
from evalhub.judging.setup.items import fill_pool
from evalhub.judging.setup.sampling import Sampler
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission, submissions_of
from evalhub_client.operations.judging import CREATE_CAMPAIGN
from scoring import InputError
from scoring.arrays import Array

MAX_JUDGES = 2000
MAX_SIDE_BY_SIDE = 8
LINK_ACTIONS = ("on", "off", "renew")
_STORED_OPTIONS = ("per_item", "checks", "changed_only", "equal_shares", "seed")
_MOVES = {"open": ("draft", "paused"), "paused": ("open",), "closed": ("draft", "open", "paused")}


@transaction.atomic
def create_campaign(
    corpus: Corpus,
    name: str,
    criteria: Sequence[str | dict[str, Any]],
    *,
    among: Array | None = None,
    selection: str = "",
    **options: Any,
) -> Campaign:
    """A draft, whose effort can be read before it is opened. `CREATE_CAMPAIGN` has the `options`.

    `among` marks the segments to draw from, if not all, and `selection` says what those are.
    """
    design = settled(CREATE_CAMPAIGN, options)
    settings = {field: design[field] for field in _STORED_OPTIONS if field in design}
    settings["selection"] = selection
    versions = design.get("versions", ())
    judges = design.get("judges", ())
    sample = design.get("sample")
    check_fields(Campaign, name=name, **settings)
    campaign, is_new = corpus.campaigns.get_or_create(name=name, defaults=settings)
    if not is_new or name == Campaign.State.IMPORTED:
        raise InputError(f"{corpus} has a campaign {name!r} already.")
    chosen = [find_submission(corpus, version) for version in versions] or list(
        submissions_of(corpus)
    )
    submissions = list(dict.fromkeys(chosen))
    protocols = [_fitted(protocol_from(wanted), corpus) for wanted in criteria]
    _check_design(campaign, protocols, submissions)
    for submission in submissions:
        campaign.entrants.create(submission=submission)
    _check_judge_count(len(judges))
    for judge in judges:
        person, _, group = judge.partition(":")
        _new_judge(campaign, person.strip(), group.strip())
    sampler = Sampler(corpus, submissions, campaign.seed, campaign.changed_only, among)
    if "seed" not in design:
        sampler.put_last(_asked_before(campaign, submissions))
    # Those that show no reference come first, so that every judge rates them before seeing one.
    protocols.sort(key=lambda protocol: protocol.shows != "nothing")
    fill_pool([add_criterion(campaign, protocol) for protocol in protocols], sampler, sample)
    dealing.deal(campaign)
    record("Added", campaign)
    if design["open_link"]:
        set_open_link(campaign, "on")
    if design["start"]:
        set_state(campaign, "open")
    return campaign


def _asked_before(campaign: Campaign, submissions: list[Submission]) -> list[Criterion]:
    """Only where the sample was a random part of this one's, or avoiding it would bias this one."""
    earlier = campaign.corpus.campaigns.filter(entrants__submission__in=submissions, selection="")
    earlier = earlier.exclude(pk=campaign.pk).exclude(state=Campaign.State.IMPORTED).distinct()

    def is_fair_to_avoid(other: Campaign) -> bool:
        same_versions = not other.entrants.exclude(submission__in=submissions).exists()
        return not other.changed_only or (campaign.changed_only and same_versions)

    return list(Criterion.objects.filter(campaign__in=list(filter(is_fair_to_avoid, earlier))))


def _fitted(protocol: Protocol, corpus: Corpus) -> Protocol:
    """A corpus with only one side shows that one."""
    if protocol.shows == "nothing" or (corpus.has_source and corpus.has_references):
        return protocol
    return replace(protocol, shows="source" if corpus.has_source else "reference")


def _check_design(
    campaign: Campaign, protocols: list[Protocol], submissions: list[Submission]
) -> None:
    count = len(submissions)
    widgets = {protocol.widget for protocol in protocols}
    side_by_side = any(protocol.whole_documents for protocol in protocols)
    problems = {
        "needs a version to judge; submit one first": not count,
        "needs at least one criterion": not protocols,
        f"can have {limits.CRITERIA} criteria at most": len(protocols) > limits.CRITERIA,
        "names a criterion twice": len({protocol.name for protocol in protocols}) < len(protocols),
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
            undo = "take that import back" if other.campaign.state == "imported" else "delete that"
            raise InputError(
                f"{other.campaign} judges {protocol.name} in another way: "
                f"{_way_of(other.protocol)}, and not {_way_of(protocol)}. "
                f"Give this criterion another name, or {undo}."
            )
    return campaign.criteria.create(name=protocol.name, definition=asdict(protocol))


def _way_of(protocol: Protocol) -> str:
    unit = "by document" if protocol.whole_documents else "by segment"
    kind = {"mqm": "by weighted errors", "pair": "as a preference"}.get(protocol.widget)
    return f"{unit} {kind or f'on the scale {protocol.low:g}-{protocol.high:g}'}"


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


@transaction.atomic
def set_shares(campaign: Campaign, equal: bool) -> None:
    _require_running(locked(campaign))
    edit(campaign, equal_shares=equal)
    dealing.deal(campaign)


@transaction.atomic
def set_open_link(campaign: Campaign, action: str) -> None:
    """Those who have joined keep their own links."""
    _require_running(locked(campaign))
    if action == "off":
        campaign.open_nonce = ""
    elif action == "renew" or not campaign.open_nonce:
        campaign.open_nonce = new_nonce()
    campaign.save(update_fields=["open_nonce"])
    record("Changed", campaign, f"open link: {action}")


def _require_running(campaign: Campaign) -> None:
    if not campaign.is_running:
        raise InputError(f"Nobody can judge a campaign that is {campaign.state}.")


def _check_judge_count(count: int) -> None:
    if count > MAX_JUDGES:
        raise InputError(f"A campaign can have {MAX_JUDGES:,} judges at most.")


@transaction.atomic
def add_judge(campaign: Campaign, name: str, group: str = "", simulated: bool = False) -> Judge:
    if campaign.state == Campaign.State.IMPORTED:
        return _new_judge(campaign, name, group, simulated=simulated)
    judge = _new_judge(locked(campaign), name, group, simulated=simulated)
    dealing.deal(campaign)
    return judge


@transaction.atomic
def join(campaign: Campaign, name: str) -> tuple[Judge, bool]:
    """The guest of that name, and whether they are new. No name opens an invited judge's link."""
    if not name:
        raise InputError("Please give your name.")
    if known := locked(campaign).judges.filter(name__iexact=name).first():
        if known.guest and not known.active:
            raise InputError("That name has been removed from this campaign. Ask whoever runs it.")
        if not known.guest:
            raise InputError("That name is taken. If it is yours, use the link that you were sent.")
        return known, False
    guest = _new_judge(campaign, name, "guests", guest=True)
    dealing.deal(campaign)
    return guest, True


def _new_judge(campaign: Campaign, name: str, group: str, **flags: bool) -> Judge:
    check_fields(Judge, name=name, group=group)
    _check_judge_count(campaign.judges.count() + 1)
    if known := campaign.judges.filter(name__iexact=name).first():
        raise InputError(f"{campaign} has a judge {known.name!r} already.")
    judge = campaign.judges.create(name=name, group=group, **flags)
    if campaign.state != Campaign.State.IMPORTED:
        record("Added", judge, f"in {campaign}")
    return judge


@transaction.atomic
def change_judge(judge: Judge, new_link: bool = False, **changes: Any) -> Judge:
    """`changes` are group, active and excluded.

    What a removed judge has not done returns to the pool, and so does all of an excluded one's.
    """
    check_fields(Judge, **changes)
    campaign = locked(judge.campaign)
    dealing.lock_judges(campaign)
    was_excluded = locked(judge).excluded
    was_at_work = judge.is_at_work
    # Their name must not lead a guest's impostor to the new link.
    link = {"nonce": new_nonce(), "guest": False} if new_link else {}
    Judge.objects.filter(pk=judge.pk).update(**changes, **link)
    judge.refresh_from_db()
    told = [f"{name} {value}".lower() for name, value in changes.items()]
    record("Changed", judge, ", ".join([*told, "new link"] if new_link else told))
    if campaign.state != Campaign.State.IMPORTED:
        if not judge.is_at_work:
            pool.take_back(judge.assignments.all())
        if judge.excluded != was_excluded:
            pool.count_places_again(judge)
        if judge.excluded != was_excluded or judge.is_at_work != was_at_work:
            dealing.deal(campaign)
    return judge
