"""`evalhub compare` and `correlate`."""

from argparse import Namespace
from typing import Any

from evalhub_client.api import Record
from evalhub_client.cli.arguments import Commands, add_command, values_of
from evalhub_client.cli.output import GATE_FAILED, present, say, table
from evalhub_client.client import Client
from evalhub_client.errors import Refused
from evalhub_client.figures import figure, signed
from evalhub_client.operations.results import PAIR

_WORDS_SHOWN = 8


def add_to(commands: Commands) -> None:
    summary = "say what a version changed"
    add_command(commands.top, "compare", compare, summary, "corpus", options=PAIR).add_argument(
        "--fail-if-worse",
        nargs="?",
        const="",
        action="append",
        default=[],
        metavar="METRIC",
        help="exit 1 on a significant drop; repeat for several",
    )
    parser = add_command(commands.top, "correlate", correlate, "hold metrics against judges")
    parser.add_argument("corpus", nargs="?")


def compare(hub: Client, arguments: Namespace) -> int:
    found = hub.compare(
        arguments.corpus, **values_of(arguments), fail_if_worse=arguments.fail_if_worse
    )
    present(arguments, found, lambda: _as_text(found))
    say(*found["notes"], *found["failures"])
    return GATE_FAILED if found["failures"] else 0


def _as_text(found: Record) -> str:
    rows = [
        _row(name, one, found["measures"][name]["digits"]) for name, one in found["metrics"].items()
    ]
    rows += [_row(name, one, digits=2) for name, one in found["criteria"].items()]
    lines = [found["verdict"], f"Changed segments: {found['changed_segments']:,}", ""]
    lines += [table(["", "Old", "New", "Change", "95% interval", "p", ""], rows), ""]
    for title, key in {"Gained": "gained", "Lost": "lost", "Still missed": "missed_words"}.items():
        if counts := [f"{one['text']} ({one['count']})" for one in found[key][:_WORDS_SHOWN]]:
            lines.append(f"{title}: {', '.join(counts)}")
    for name, count in found["checks"].items():
        if count["old"] or count["new"]:
            lines.append(
                f"{found['check_labels'][name]}: {count['old']} before, {count['new']} now"
            )
    return "\n".join(lines)


def _row(name: str, difference: Record, digits: int) -> list[str]:
    interval = ""
    if difference["low"] is not None:
        interval = f"[{signed(difference['low'], digits)}, {signed(difference['high'], digits)}]"
    return [
        name,
        figure(difference["old"], digits),
        figure(difference["new"], digits),
        signed(difference["delta"], digits),
        interval,
        figure(difference["p_value"], 3),
        difference["change"],
    ]


def correlate(hub: Client, arguments: Namespace) -> None:
    if not arguments.corpus:
        raise Refused("Name a corpus, or give --table and --human.")
    study = hub.correlate(arguments.corpus)
    present(arguments, study, lambda: study_text(study))


def study_text(study: Any) -> str:
    if not study["correlations"]:
        return "Nothing to correlate yet: that takes versions with both scores and judgments."
    measures = ("pearson", "spearman", "kendall", "pairwise_accuracy")
    rows = [
        [row["criterion"], row["level"], row["metric"], row["n"]]
        + ["" if row[name] is None else f"{row[name]:.3f}" for name in measures]
        for row in study["correlations"]
        if any(row[name] is not None for name in measures)
    ]
    headings = ["Criterion", "Level", "Metric", "n", "Pearson", "Spearman", "Kendall", "Pairwise"]
    advice = [f"{name}: {one['reason']}" for name, one in study["recommended"].items()]
    simulated = [f"The judgments of {name} are simulated." for name in study.get("simulated", ())]
    sampled = [
        f"For {name}, documents and segments rest on a sample of {size:,}."
        for name, size in study.get("sampled", {}).items()
    ]
    return "\n".join([table(headings, rows), "", *advice, *simulated, *sampled])
