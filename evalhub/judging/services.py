"""Setting campaigns up and running them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Aggregate, Count, F, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from evalhub.accounts.changes import record
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import in_batches
from evalhub.corpora.models import Corpus
from evalhub.formats import limits
from evalhub.judging import pool
from evalhub.judging.models import Assignment, Campaign, Criterion, Item, Judge, new_nonce
from evalhub.judging.protocols import Protocol, protocol_from
from evalhub.judging.sampling import Draft, Sampler
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission, submissions_of
from scoring import InputError
from scoring.arrays import Array

MAX_ITEMS = 500_000
MAX_JUDGES = 2000
MAX_SIDE_BY_SIDE = 8
# For the estimate of effort: seconds to answer, and characters read in a second.
_ANSWER_SECONDS = {"scale": 3, "pair": 4, "slider": 5, "spans": 20, "mqm": 40}
_READING_SPEED = 20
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
    _fill_pools(campaign, protocols, sampler, sample)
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


def _fill_pools(
    campaign: Campaign, protocols: list[Protocol], sampler: Sampler, sample: int | None
) -> None:
    # Those that show no reference come first, so that every judge rates them before seeing one.
    ordered = sorted(protocols, key=lambda protocol: protocol.shows != "nothing")
    draws, size = [], 0
    for protocol in ordered:
        draws.append(sampler.draw(protocol, sample))
        if (size := size + len(draws[-1][0]) * _most_items(protocol, sampler)) > MAX_ITEMS:
            raise InputError(f"A campaign can have {MAX_ITEMS:,} items. Take a smaller sample.")
    for protocol, (units, share) in zip(ordered, draws, strict=True):
        criterion = add_criterion(campaign, protocol)
        criterion.share = share
        _fill_pool(criterion, sampler, units)


def _most_items(protocol: Protocol, sampler: Sampler) -> int:
    """For one segment or document, if no two versions give the same text."""
    versions = len(sampler.submissions)
    return versions * (versions - 1) // 2 if protocol.widget == "pair" else versions


def _fill_pool(criterion: Criterion, sampler: Sampler, units: list[int]) -> None:
    protocol, earlier = criterion.protocol, criterion.campaign.items.count()
    for batch in in_batches(sampler.drafts(protocol, units)):
        items = [_item(criterion, earlier + position, draft) for position, draft in batch]
        criterion.seconds += sum(_seconds(protocol, item) for item in items if item.open)
        criterion.asked += sum(item.open > 0 for item in items)
        criterion.item_count += len(Item.objects.bulk_create(items))
    if not protocol.whole_documents:
        criterion.shared = len(units) * _most_items(protocol, sampler) - criterion.asked
    criterion.save()


def _item(criterion: Criterion, position: int, draft: Draft) -> Item:
    campaign, protocol = criterion.campaign, criterion.protocol
    tie = protocol.widget == "pair" and len(draft.panels) == 1  # which needs no judge
    return Item(
        campaign=campaign,
        criterion=criterion,
        position=position,
        blind=protocol.shows == "nothing",
        open=0 if tie else campaign.per_item,
        **draft._asdict(),
    )


def _seconds(protocol: Protocol, item: Item) -> float:
    passages = [
        *item.content["translations"],
        *filter(None, map(item.content.get, ("source", "reference"))),
    ]
    reading = sum(len(passage[1]) for passage in passages) / _READING_SPEED
    return reading + _ANSWER_SECONDS[protocol.widget] * (
        len(item.panels) if protocol.whole_documents else 1
    )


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
    Judge.objects.filter(pk=judge.pk).update(
        **changes, nonce=new_nonce() if new_link else judge.nonce
    )
    judge.refresh_from_db()
    told = [f"{name} {value}".lower() for name, value in changes.items()] + ["new link"] * new_link
    record("Changed", judge, ", ".join(told))
    if not judge.active:
        pool.take_back(judge.assignments.all())
    return judge


class Progress(TypedDict):
    items: int
    judgments_wanted: int
    judgments_done: int
    saved_by_identical_outputs: int
    skipped: int
    estimated_hours: float
    problems: list[str]


def progress(campaign: Campaign) -> Progress:
    judges = campaign.judges.aggregate(
        firsts=Sum(F("done") - F("checks"), default=0),
        skips=Sum("skipped", default=0),
        at_work=Count("pk", filter=Q(active=True)),
    )
    fields = ("item_count", "asked", "shared", "seconds")
    items, asked, shared, seconds = campaign.criteria.aggregate(
        **{f"all_{name}": Sum(name, default=0) for name in fields}
    ).values()
    each, at_work = campaign.per_item, judges["at_work"]
    too_few = campaign.state in ("draft", "open") and at_work < each
    return {
        "items": items,
        "judgments_wanted": max(asked * each, judges["firsts"]),  # imported ones were never asked
        "judgments_done": judges["firsts"],
        "saved_by_identical_outputs": shared * each,
        "skipped": judges["skips"],
        "estimated_hours": seconds * each / (1 - campaign.checks / 100) / 3600,
        "problems": [f"Each item needs {each} judges, and there are {at_work}."] * too_few,
    }


def judgment_count(campaign: Campaign) -> int:
    return int(campaign.judges.aggregate(n=Sum("done", default=0))["n"])


def recount(judges: QuerySet[Judge]) -> None:
    """After their assignments were written in bulk."""

    def own(value: Aggregate) -> Coalesce:
        rows = Assignment.objects.filter(judge=OuterRef("pk")).values("judge")
        return Coalesce(Subquery(rows.annotate(value=value).values("value")), 0)

    done, first = Q(state=Assignment.State.DONE), Q(kind=Assignment.Kind.FIRST)
    judges.update(
        sequence=own(Max("sequence")),
        done=own(Count("pk", filter=done)),
        checks=own(Count("pk", filter=done & ~first)),
        skipped=own(Count("pk", filter=first & Q(state=Assignment.State.SKIPPED))),
        revision=F("revision") + 1,
    )
