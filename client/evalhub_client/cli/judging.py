"""`evalhub campaign` and `judgments`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from evalhub_client.api import Record
from evalhub_client.cli.arguments import Commands, add_command, add_group, values_of
from evalhub_client.cli.output import present, say, table, with_interval
from evalhub_client.client import Client
from evalhub_client.figures import figure, signed
from evalhub_client.operations.judging import CREATE_CAMPAIGN, JUDGE_ACTIONS

_STATES = {"start": "open", "pause": "paused", "resume": "open", "close": "closed"}
_LINK_ACTIONS = {
    "on": {"open_link": True},
    "off": {"open_link": False},
    "renew": {"new_link": True},
}


def add_to(commands: Commands) -> None:
    parser = add_command(commands.top, "judgments", judgments, "show what judges say", "corpus")
    parser.add_argument("--campaign", help="default: all of the corpus's")
    group = add_group(commands.top, "campaign", "have people judge versions")

    def add(name: str, handler: Callable[..., None], summary: str) -> ArgumentParser:
        return add_command(group, name, handler, summary, "corpus", "name")

    summary = "draft a campaign and show its effort"
    add_command(group, "create", create, summary, "corpus", options=CREATE_CAMPAIGN)
    add("show", show, "show progress and judges' links")
    for name, state in _STATES.items():
        add(name, set_state, f"make a campaign {state}").set_defaults(state=state)
    parser = add("link", set_open_link, "make, turn off or renew the open link")
    parser.add_argument("action", choices=list(_LINK_ACTIONS))
    parser = add("shares", set_shares, "deal equal shares, or let anyone take any item")
    parser.add_argument("shares", choices=["equal", "first-come"])
    parser = add("judge", change_judge, "add, remove or exclude a judge")
    parser.add_argument("action", choices=["add", *JUDGE_ACTIONS])
    parser.add_argument("judge")
    parser.add_argument("--group", default="", help="of a new judge")
    for parser in group.choices.values():
        parser.add_argument("--url", help="the site's address, for judges' links")


def create(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.create_campaign(arguments.corpus, **values_of(arguments)))


def show(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.campaign(arguments.corpus, arguments.name))


def set_state(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.change_campaign(arguments.corpus, arguments.name, state=arguments.state))


def set_open_link(hub: Client, arguments: Namespace) -> None:
    changes = _LINK_ACTIONS[arguments.action]
    _show(arguments, hub.change_campaign(arguments.corpus, arguments.name, **changes))


def set_shares(hub: Client, arguments: Namespace) -> None:
    is_equal = arguments.shares == "equal"
    _show(arguments, hub.change_campaign(arguments.corpus, arguments.name, equal_shares=is_equal))


def change_judge(hub: Client, arguments: Namespace) -> None:
    names = arguments.corpus, arguments.name, arguments.judge
    if arguments.action == "add":
        _show(arguments, hub.add_judge(*names, arguments.group))
    else:
        _show(arguments, hub.change_judge(*names, arguments.action))


def _show(arguments: Namespace, found: Record) -> None:
    if arguments.url:
        found["open_link"] = _on_site(arguments.url, found["open_link"])
        for judge in found["judges"]:
            judge["link"] = _on_site(arguments.url, judge["link"])
    present(arguments, found, lambda: "\n".join(_campaign_lines(found)))
    say(*found["problems"])


def _on_site(site: str, link: str | None) -> str | None:
    """A link ends in its kind and its key."""
    return link and "/".join([site.rstrip("/"), *link.split("/")[-3:]])


def _campaign_lines(found: Record) -> Iterator[str]:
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


def judgments(hub: Client, arguments: Namespace) -> None:
    found = hub.judgments(arguments.corpus, arguments.campaign)
    sections = [_criterion_text(name, one) for name, one in found["criteria"].items()]
    none = "No judgments yet. Run evalhub campaign create --help."
    present(arguments, found, "\n\n".join(sections) or none)
    say(*found["notes"])


def _criterion_text(name: str, criterion: Record) -> str:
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
    return "\n".join([", ".join(title), "\n\n".join(tables), *criterion["remarks"]])


def _row(entry: Record) -> list[object]:
    return [
        entry["cluster"],
        f"{entry['system']}@{entry['version']}",
        with_interval({**entry, "score": entry["mean"]}),
        "" if entry["z"] is None else signed(entry["z"], 3),
        entry["n"],
        entry["change_in_words"],
    ]
