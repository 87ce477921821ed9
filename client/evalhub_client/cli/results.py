"""`evalhub results`, `rescore` and `report`."""

from argparse import Namespace

from evalhub_client.api import Record
from evalhub_client.cli.arguments import Commands, add_command, values_of
from evalhub_client.cli.file_names import settle_report_format
from evalhub_client.cli.output import present, say, table, with_interval, write
from evalhub_client.client import Client
from evalhub_client.figures import figure
from evalhub_client.operations.results import LEADERBOARD, REPORT, REPORT_FORMATS

_USUAL_REASON = "chrF is the default."


def add_to(commands: Commands) -> None:
    add_command(
        commands.top, "results", results, "show a leaderboard", "corpus", options=LEADERBOARD
    )
    parser = add_command(commands.top, "rescore", rescore, "score what is stale")
    parser.add_argument("corpus", nargs="?", help="default: every corpus of the project")
    parser = add_command(commands.top, "report", report, "make and store a report", options=REPORT)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", help="default: the whole project")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="default: Markdown on standard output"
    )
    parser.add_argument("--format", choices=REPORT_FORMATS, help="default: by the file's name")
    parser.set_defaults(check=settle_report_format)


def results(hub: Client, arguments: Namespace) -> None:
    show(arguments, hub.results(arguments.corpus, **values_of(arguments)))


def rescore(hub: Client, arguments: Namespace) -> None:
    count = hub.rescore(arguments.corpus)
    present(arguments, {"rescored": count}, f"Submissions scored again: {count}.")


def report(hub: Client, arguments: Namespace) -> None:
    made = hub.report(arguments.corpora, **values_of(arguments))
    if arguments.output or not arguments.json:
        write(arguments, hub.export_report(made, arguments.format), arguments.format == "xlsx")
    if arguments.json:
        present(arguments, {name: made[name] for name in ("title", "summary", "sections")}, "")


def show(arguments: Namespace, found: Record) -> None:
    present(arguments, found, lambda: _as_text(found))
    if found["reason"] not in ("", _USUAL_REASON):
        say(found["reason"])
    say(*found["notes"])
    for entry in found["systems"]:
        say(*(f"{_name(entry)}: {warning}" for warning in entry["warnings"]))
    cells = [cell for entry in found["systems"] for cell in entry["scores"].values()]
    if any(cell["stale"] and not cell["signature"].startswith("imported:") for cell in cells):
        say("Some scores are stale: references or settings have changed. Run evalhub rescore.")
    if not (cells or found["has_references"]):
        say(f"{found['corpus']} has no references, so it has no scores.")


def _name(entry: Record) -> str:
    return f"{entry['system']}@{entry['version']}"


def _as_text(found: Record) -> str:
    if not found["systems"]:
        return (
            f"No versions yet. Add one with: evalhub submit {found['corpus']} SYSTEM@VERSION FILE"
        )
    metrics = sorted(found["measures"], key=lambda name: name != found["metric"])
    rows = [
        [
            entry["rank"],
            entry["cluster"],
            f"{_name(entry)} (human)" if entry["human"] else _name(entry),
            *([_judged(entry)] if found["criterion"] else []),
            *(_shown(found, entry, name) for name in metrics),
        ]
        for entry in found["systems"]
    ]
    labels = [found["measures"][name]["label"] for name in metrics]
    if found["criterion"]:
        labels.insert(0, f"Judges' {found['criterion']}")
    lines = [table(["Rank", "Cluster", "Version", *labels], rows), "", *found["verdicts"]]
    if found["resampled"]:
        lines.append(f"95% intervals and tests resample {found['resampled']}.")
    return "\n".join(lines)


def _judged(entry: Record) -> str:
    return with_interval(entry["judged"], 2) if entry["judged"] else ""


def _shown(found: Record, entry: Record, metric: str) -> str:
    if not (cell := entry["scores"].get(metric)):
        return ""
    digits = found["measures"][metric]["digits"]
    shown = (
        with_interval(cell, digits) if metric == found["metric"] else figure(cell["score"], digits)
    )
    return f"{shown} (stale)" if cell["stale"] else shown
