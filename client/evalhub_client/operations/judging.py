"""Campaigns."""

from dataclasses import replace
from typing import Any

from evalhub_client.options import Option, pick

CREATE_CAMPAIGN = [
    Option("name", "The campaign's. Judges do not see it.", required=True, positional=True),
    Option(
        "versions", "Without any, all.", many=True, flags=["--version"], metavar="SYSTEM@VERSION"
    ),
    Option(
        "criteria",
        "Each a protocol's name, or a JSON object of its fields.",
        "json",
        many=True,
        required=True,
        flags=["--criterion"],
        metavar="CRITERION",
    ),
    Option(
        "judges",
        "A name, or a name, a colon and a group. More can be added later.",
        many=True,
        flags=["--judge"],
        metavar="NAME[:GROUP]",
    ),
    Option(
        "open_link", kind="flag", default=False, label="Also make a link at which anybody can join"
    ),
    Option(
        "equal_shares",
        "Otherwise anyone can take any item.",
        "flag",
        default=True,
        label="Deal each judge an equal share",
        off_flag="--first-come",
    ),
    Option(
        "per_item",
        "Each by another judge.",
        "integer",
        default=1,
        low=1,
        high=100,
        label="Judgments per item",
    ),
    Option("sample", "Segments. Without a number, all.", "integer", low=1, metavar="SEGMENTS"),
    Option("changed_only", kind="flag", default=False, label="Only where two versions differ"),
    Option(
        "checks",
        "The percentage of repeats and degraded controls.",
        "integer",
        default=10,
        low=0,
        high=50,
        metavar="PERCENT",
    ),
    Option(
        "seed",
        "The same seed draws the same sample. Without one, what earlier campaigns on these "
        "versions asked about comes last.",
        "integer",
        low=0,
        high=2**31 - 1,
    ),
    Option("start", kind="flag", default=False, label="Open it at once, without seeing its effort"),
]

REVIEW_REJECTED = [
    replace(option, required=False, default=["adequacy"]) if option.name == "criteria" else option
    for option in pick(CREATE_CAMPAIGN, "name", "criteria", "judges", "sample")
]

JUDGE_ACTIONS: dict[str, dict[str, Any]] = {
    "remove": {"active": False},
    "restore": {"active": True},
    "exclude": {"excluded": True},
    "include": {"excluded": False},
    "new-link": {"new_link": True},
}
