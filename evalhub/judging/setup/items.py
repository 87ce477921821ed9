"""Stores a new campaign's items, and estimates the effort of judging them."""

from collections.abc import Sequence

from evalhub.core.bulk import in_batches
from evalhub.judging.models import Criterion, Item
from evalhub.judging.protocols import Protocol
from evalhub.judging.setup.sampling import PlannedItem, Sampler
from scoring import InputError

MAX_ITEMS = 500_000
# For the estimate of effort: seconds to answer, and characters read in a second.
_ANSWER_SECONDS = {"scale": 3, "pair": 4, "slider": 5, "spans": 20, "mqm": 40}
_READING_SPEED = 20


def fill_pool(criteria: Sequence[Criterion], sampler: Sampler, sample: int | None) -> None:
    """All samples are drawn first, so that too large a campaign is refused at once."""
    samples = []
    size = 0
    for criterion in criteria:
        units, criterion.share = sampler.draw(criterion.protocol, sample)
        samples.append(units)
        if (size := size + len(units) * _most_items(criterion.protocol, sampler)) > MAX_ITEMS:
            raise InputError(f"A campaign can have {MAX_ITEMS:,} items. Take a smaller sample.")
    for criterion, units in zip(criteria, samples, strict=True):
        _add_items(criterion, sampler, units)


def _most_items(protocol: Protocol, sampler: Sampler) -> int:
    """For one segment or document, if no two versions give the same text."""
    versions = len(sampler.submissions)
    return versions * (versions - 1) // 2 if protocol.widget == "pair" else versions


def _add_items(criterion: Criterion, sampler: Sampler, units: list[int]) -> None:
    protocol = criterion.protocol
    earlier = criterion.campaign.items.count()
    for batch in in_batches(sampler.drafts(protocol, units)):
        items = [_item(criterion, earlier + position, draft) for position, draft in batch]
        criterion.seconds += sum(_seconds(protocol, item) for item in items if item.open)
        criterion.asked += sum(item.open > 0 for item in items)
        criterion.item_count += len(Item.objects.bulk_create(items))
    if not protocol.whole_documents:
        criterion.shared = len(units) * _most_items(protocol, sampler) - criterion.asked
    criterion.save()


def _item(criterion: Criterion, position: int, draft: PlannedItem) -> Item:
    campaign = criterion.campaign
    protocol = criterion.protocol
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
