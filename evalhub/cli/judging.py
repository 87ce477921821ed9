"""`evalhub campaign` and `judgments`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction

from evalhub.cli.output import present, say, table, with_interval
from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus, site_url
from evalhub.core.validation import named
from evalhub.judging.analysis import results, standings
from evalhub.judging.models import Campaign
from evalhub.judging.session import links
from evalhub.judging.setup import services
from evalhub_client.figures import figure, signed
from scoring import InputError


def _campaign(options: Namespace) -> Campaign:
    return named(find_corpus(options, options.corpus).campaigns.all(), options.name)


@transaction.atomic
def create(options: Namespace) -> None:
    names = ("versions", "sample", "judges", "seed", "per_item", "checks", "changed_only")
    settings = {name: getattr(options, name) for name in (*names, "equal_shares", "open_link")}
    criteria = [_criterion(text) for text in options.criteria]
    corpus = find_corpus(options, options.corpus)
    with clock("Drawing the sample"):
        campaign = services.create_campaign(corpus, options.name, criteria, **settings)
    if options.start:
        services.set_state(campaign, "open")
    show(options)


def _criterion(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("{") else text
    except ValueError as error:
        raise InputError(f"The criterion is not valid JSON: {error}.") from error


def set_state(options: Namespace) -> None:
    services.set_state(_campaign(options), options.state)
    show(options)


def change_judge(options: Namespace) -> None:
    campaign = _campaign(options)
    if options.action == "add":
        services.add_judge(campaign, options.judge, options.group)
    else:
        judge = named(campaign.judges.all(), options.judge)
        services.change_judge(judge, **services.JUDGE_ACTIONS[options.action])
    show(options)


def set_open_link(options: Namespace) -> None:
    services.set_open_link(_campaign(options), options.action)
    show(options)


def set_shares(options: Namespace) -> None:
    services.set_shares(_campaign(options), options.shares == "equal")
    show(options)


def show(options: Namespace) -> None:
    campaign, site = _campaign(options), site_url(options)
    overview = standings.overview(campaign)

    def link(path: str | None) -> str | None:
        return path and site + path

    own = {
        judge.name: {"excluded": judge.excluded, "link": link(links.judge_path(judge))}
        for judge in campaign.judges.all()
    }
    document = {
        "campaign": campaign.name,
        "state": campaign.state,
        "equal_shares": campaign.equal_shares,
        "open_link": link(links.open_path(campaign)),
        **overview,
        "judges": [{**standing, **own[standing["judge"]]} for standing in overview["judges"]],
    }
    present(options, document, "\n".join(_campaign_lines(document)))
    say(*overview["problems"])


def _campaign_lines(found: dict[str, Any]) -> Iterator[str]:
    yield f"{found['campaign']} is {found['state']}."
    yield f"Judgments: {found['judgments_done']:,} of {found['judgments_wanted']:,}."
    if found["answers_wanted"] > found["judgments_wanted"]:
        yield f"With checks: {found['answers_done']:,} of about {found['answers_wanted']:,}."
    if found["late"]:
        yield f"Answers that came too late to count: {found['late']:,}."
    yield f"Judges' time in all: about {found['estimated_hours']:.1f} hours."
    yield f"Judgments saved by identical outputs: {found['saved_by_identical_outputs']:,}."
    if not found["equal_shares"] and found["state"] in ("draft", "open", "paused"):
        yield "Anyone can take any item."
    if found["open_link"]:
        yield f"Anybody can join at {found['open_link']}"
    columns = ("judge", "group", "status", "done", "share", "last_active", "link")
    if rows := [[judge[column] for column in columns] for judge in found["judges"]]:
        yield table(["Judge", "Group", "Status", "Done", "Share", "Last answer", "Link"], rows)


def judgments(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    campaign = options.campaign and named(corpus.campaigns.all(), options.campaign)
    with clock("Summing up"):
        found = results.judgments(corpus, campaign)
    sections = [_as_text(name, criterion) for name, criterion in found["criteria"].items()]
    present(
        options,
        found,
        "\n\n".join(sections) or "No judgments yet. Run evalhub campaign create --help.",
    )
    say(*found["notes"])


def _as_text(name: str, criterion: results.CriterionResult) -> str:
    title = [name]
    if not criterion["higher_is_better"]:
        title.append("lower is better")
    if criterion["simulated"]:
        title.append("simulated")
    if (alpha := criterion["alpha"]["interval"]) is not None:
        title.append(f"alpha {figure(alpha, 3)}")
    tables = [
        table(["Cluster", "Version", "Mean", "z", "n", "Change"], list(map(_row, league)))
        for _, league in groupby(criterion["systems"], itemgetter("league"))
    ]
    return "\n".join([", ".join(title), "\n\n".join(tables), *results.remarks_on(criterion)])


def _row(entry: results.SystemResult) -> list[object]:
    return [
        entry["cluster"],
        f"{entry['system']}@{entry['version']}",
        with_interval({**entry, "score": entry["mean"]}),
        "" if entry["z"] is None else signed(entry["z"], 3),
        entry["n"],
        results.in_words(entry["change"]),
    ]
