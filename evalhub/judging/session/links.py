"""Judges' links. Each is signed with the server's secret, so the database alone gives none away."""

from django.core import signing
from django.urls import reverse

from evalhub.core.fingerprints import fingerprint
from evalhub.judging.models import Campaign, Judge


def _key(kind: str, number: int, nonce: str) -> str:
    return signing.Signer(salt=kind, sep=".").sign(f"{number}-{nonce}")


def read_key(kind: str, key: str) -> tuple[int, str]:
    """The id and nonce in a key of that kind. No row has those of a forged key."""
    try:
        number, nonce = signing.Signer(salt=kind, sep=".").unsign(key).split("-")
    except signing.BadSignature:
        return 0, "none"
    return int(number), nonce


def judge_path(judge: Judge) -> str | None:
    """None for a judge who has been removed, or whose judgments were made elsewhere."""
    if not judge.active or judge.simulated or judge.campaign.state == Campaign.State.IMPORTED:
        return None
    return reverse("judge", args=[_key("judge", judge.pk, judge.nonce)])


def identity_of(judge: Judge) -> str:
    """The same for each of their links, and for no judge of another installation."""
    return fingerprint(judge.pk, judge.campaign.created)[:20]


def open_path(campaign: Campaign) -> str | None:
    """None unless guests may join."""
    if not campaign.has_open_link:
        return None
    return reverse("join", args=[_key("guests", campaign.pk, campaign.open_nonce)])
