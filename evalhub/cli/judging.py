"""`evalhub campaign` and `judgments`."""

import json
from argparse import Namespace
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction

from evalhub.accounts.validation import named
from evalhub.cli.output import present, say, table, with_interval
from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus, site_url
from evalhub.formats.figures import figure, signed
from evalhub.judging import counts, links, results, services
from evalhub.judging.models import Campaign
from scoring import InputError


def _campaign(options: Namespace) -> Campaign:
    return named(find_corpus(options, options.corpus).campaigns.all(), options.name)


@transaction.atomic
def create(options: Namespace) -> None:
    names = ("versions", "sample", "judges", "seed", "per_item", "checks", "changed_only")
    settings = {name: getattr(options, name) for name in names}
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


def show(options: Namespace) -> None:
    campaign = _campaign(options)
    progress, site = counts.progress(campaign), site_url(options)
    judges = [
        {
            "judge": j.name,
            "group": j.group,
            "excluded": j.excluded,
            "link": (path := links.judge_path(j)) and site + path,
        }
        for j in campaign.judges.all()
    ]
    lines = [
        f"{campaign} is {campaign.state}.",
        f"Judgments: {progress['judgments_done']:,} of {progress['judgments_wanted']:,}.",
        f"Judges' time in all: about {progress['estimated_hours']:.1f} hours.",
        f"Identical outputs save {progress['saved_by_identical_outputs']:,} judgments.",
        table(["Judge", "Group", "Excluded", "Link"], [list(judge.values()) for judge in judges]),
    ]
    present(
        options,
        {"campaign": campaign.name, "state": campaign.state, **progress, "judges": judges},
        "\n".join(lines),
    )
    say(*progress["problems"])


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
