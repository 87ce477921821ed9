"""`evalhub metric`."""

from argparse import Namespace

from evalhub_client.cli.amending import confirm_and_delete
from evalhub_client.cli.arguments import Commands, add_command, add_group, values_of
from evalhub_client.cli.output import present, present_rows, say, table
from evalhub_client.client import Client
from evalhub_client.figures import figure
from evalhub_client.operations.metrics import ADD_METRIC, CHOOSE_PRIMARY, FIT_METRIC

_AGREEMENTS = {
    "within": "Within segments",
    "difference": "Differences",
    "segment": "All segments",
    "order": "Versions in order",
}


def add_to(commands: Commands) -> None:
    group = add_group(commands.top, "metric", "set metrics up, and enable them on corpora")
    add_command(group, "list", list_metrics, "list the project's")
    parser = add_command(group, "add", add, "set one up", options=ADD_METRIC)
    summary = "enable it there, and score. Repeat for several."
    parser.add_argument("--corpus", action="append", default=[], help=summary)
    for parser in (
        add_command(group, "enable", enable, "score corpora by one", "name"),
        add_command(group, "disable", disable, "hide one's scores, and keep them", "name"),
    ):
        parser.add_argument("corpora", nargs="+", metavar="CORPUS")
    summary = "learn one from a corpus's metrics and its judgments"
    parser = add_command(
        group, "fit", fit, summary, options=[x for x in FIT_METRIC if x.name != "on"]
    )
    parser.add_argument("--on", nargs="+", action="extend", required=True, metavar="CORPUS")
    parser = add_command(group, "primary", primary, "show or choose what verdicts go by")
    parser.add_argument("measure", nargs="?", help=CHOOSE_PRIMARY[0].help)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: the project")
    parser = add_command(group, "remove", remove, "delete one, with all its scores", "name")
    parser.add_argument("--yes", action="store_true", help="do not ask")


def list_metrics(hub: Client, arguments: Namespace) -> None:
    metrics = hub.metrics()
    rows = [
        [
            metric["name"],
            metric["kind"],
            " ".join(f"{name}={value}" for name, value in metric["settings"].items()),
            metric["cost"] or "",
            ", ".join(metric["corpora"]),
        ]
        for metric in metrics
    ]
    headings = ["Metric", "Kind", "Settings", "Cost", "Enabled on"]
    present(arguments, {"metrics": metrics}, lambda: table(headings, rows))


def add(hub: Client, arguments: Namespace) -> None:
    added = hub.add_metric(corpora=arguments.corpus, **values_of(arguments))
    name = added["name"]
    text = f"{name} is set up. Score with it by: evalhub metric enable {name} CORPUS"
    if arguments.corpus:
        text = f"{name} is set up, and enabled on {', '.join(arguments.corpus)}."
    present(arguments, added, text)


def fit(hub: Client, arguments: Namespace) -> None:
    fitted = hub.fit_metric(on=arguments.on, **values_of(arguments))
    assessment = fitted["assessment"]
    best_first = dict(sorted(assessment["single"].items(), key=lambda x: -(x[1]["within"] or 0)))
    rows = [
        [name, *("" if found[key] is None else figure(found[key], 2) for key in _AGREEMENTS)]
        for name, found in {fitted["name"]: assessment["fitted"], **best_first}.items()
    ]
    size = f"{assessment['translations']:,} translations in {assessment['documents']:,} documents"
    lines = [fitted["summary"], "", f"Agreement with the judges, on {size}:"]
    present(
        arguments,
        fitted,
        lambda: "\n".join([*lines, table(["Metric", *_AGREEMENTS.values()], rows)]),
    )
    _say_primary(hub, arguments.on)


def _say_primary(hub: Client, corpora: list[str]) -> None:
    for one in hub.primary_measures(*corpora):
        say(f"{one['corpus']} goes by {one['measure']}. {one['reason']}")


def primary(hub: Client, arguments: Namespace) -> None:
    if arguments.measure:
        found = hub.choose_primary(arguments.measure, *arguments.corpora)
    else:
        found = hub.primary_measures()
    present_rows(
        arguments, "corpora", found, {"corpus": "Corpus", "measure": "Goes by", "reason": "Why"}
    )


def enable(hub: Client, arguments: Namespace) -> None:
    hub.enable_metric(arguments.name, *arguments.corpora)
    _show_switch(arguments, "enabled")
    _say_primary(hub, arguments.corpora)


def disable(hub: Client, arguments: Namespace) -> None:
    hub.disable_metric(arguments.name, *arguments.corpora)
    _show_switch(arguments, "disabled")
    _say_primary(hub, arguments.corpora)


def _show_switch(arguments: Namespace, state: str) -> None:
    text = f"{arguments.name} is {state} on {', '.join(arguments.corpora)}."
    present(arguments, {"name": arguments.name, state: arguments.corpora}, text)


def remove(hub: Client, arguments: Namespace) -> None:
    confirm_and_delete(hub, arguments, hub.deletion("project_metric", arguments.name))
