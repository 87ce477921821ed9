"""Shares a campaign's open items among its judges, again whenever those change."""

import random

import numpy as np
from django.db import connection

from evalhub.judging.models import Assignment, Campaign, Judge
from evalhub.judging.session import pool

_PLACES_BY_SLOT = f"""
SELECT {pool.SLOT}, sum(open) FROM judging_item
WHERE campaign_id = %(campaign)s AND open > 0 GROUP BY 1"""


def lock_judges(campaign: Campaign) -> list[Judge]:
    """Nobody takes or answers an item until the transaction ends. Lock the campaign first."""
    return list(campaign.judges.select_for_update(no_key=True).order_by("pk"))


def deal(campaign: Campaign) -> None:
    """Needs a transaction that holds the campaign's lock."""
    judges = lock_judges(campaign)
    at_work = [judge for judge in judges if judge.is_at_work]
    # A judge who has seen a reference may now be dealt its fluency item, which they cannot take.
    reached = max((judge.cursor for judge in judges), default=0)
    seen = Assignment.objects.filter(judge__in=at_work, item__blind=False)
    in_seen_documents = campaign.items.filter(
        document_number__in=seen.values("item__document_number")
    )
    in_seen_documents.filter(blind=True, open__gt=0, position__lte=reached).update(returned=True)
    # With another shuffle, what is left of an earlier deal spreads over all the new hands.
    shuffle = random.Random(str([judge.pk for judge in at_work])).randrange(2**30, 2**31 - 1)
    leased = Assignment.objects.filter(judge__in=at_work, state="leased", kind="first")
    in_hand = set(leased.values_list("judge", flat=True))
    shares = _shares(campaign, len(at_work), shuffle) if at_work else []
    for hand, (judge, share) in enumerate(zip(at_work, shares, strict=True)):
        judge.hand = hand
        judge.hands = len(at_work) if campaign.equal_shares else 1
        judge.shuffle = shuffle
        judge.share = judge.firsts + judge.skipped + share
        if judge.pk in in_hand:
            judge.share += 1
        judge.cursor = 0
    Judge.objects.bulk_update(at_work, ["hand", "hands", "shuffle", "share", "cursor"], 500)


def _shares(campaign: Campaign, hands: int, shuffle: int) -> list[int]:
    """The open places that fall to each hand."""
    each = campaign.per_item
    places = np.zeros(hands)
    with connection.cursor() as cursor:
        values = {"campaign": campaign.pk, "each": each, "hands": hands, "shuffle": shuffle}
        cursor.execute(_PLACES_BY_SLOT, values)
        for slot, count in cursor.fetchall():
            places[slot] = count
    slots = np.arange(hands)
    dealt = (slots[:, None] + slots) % hands < each
    return [round(share) for share in (dealt @ places / each).tolist()]
