"""`evalhub ranker`, `rank` and `export ranking`."""

from argparse import ArgumentParser, Namespace

from evalhub_client.api import Record
from evalhub_client.cli.arguments import (
    Commands,
    add_command,
    add_group,
    add_options,
    add_output_options,
    values_of,
)
from evalhub_client.cli.output import present, present_rows, say, table, write
from evalhub_client.client import Client
from evalhub_client.figures import figure, signed
from evalhub_client.operations.judging import REVIEW_REJECTED
from evalhub_client.operations.ranking import PART, RULE, TRAIN

ROWS_PRINTED = 10_000
_REVIEW = [option for option in REVIEW_REJECTED if option.name != "name"]
_MEASURES = {
    "vbleu_delta": "vBLEUΔ",
    "racc": "rAcc",
    "delta_avg": "DeltaAvg",
    "mae": "MAE",
    "te": "TE",
}


def add_to(commands: Commands) -> None:
    group = add_group(commands.top, "ranker", "train and evaluate rankers")
    add_command(group, "train", train, "train a ranker, or a new version", options=TRAIN)
    add_command(group, "retrain", retrain, "train again, and take over only if better", "name")
    _add_subject(
        add_command(group, "evaluate", evaluate, "measure it on held-out documents", "name")
    )
    add_command(group, "show", show, "show what a ranker uses, and M5P's tree", "name")
    add_command(group, "list", list_rankers, "list rankers and their versions")

    summary = "say which documents can be published"
    ranking = add_command(commands.top, "rank", rank, summary, "name", options=RULE)
    ranking.add_argument("--why", action="store_true", help="add what moved each prediction most")
    ranking.add_argument("--campaign", metavar="NAME", help="draft a campaign on the rejected")
    add_options(ranking, _REVIEW)
    summary = "write ranked documents' text"
    exporting = add_command(
        commands.exports, "ranking", export, summary, "name", options=[*RULE, PART]
    )
    add_output_options(exporting, "ranking")
    for parser in (ranking, exporting):
        _add_subject(parser)
        parser.add_argument(
            "--calibrate-on", metavar="CORPUS:SYSTEM", help="default: cross-validation"
        )


def _add_subject(parser: ArgumentParser) -> None:
    parser.add_argument("--on", required=True, metavar="CORPUS:SYSTEM")
    parser.add_argument("--fetch", action="store_true", help="ask engines for missing inputs")


def train(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.train(**values_of(arguments)))


def retrain(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.retrain(arguments.name))


def show(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.ranker(arguments.name))


def _show(arguments: Namespace, ranker: Record) -> None:
    summary = ranker["summary"]
    document = {
        "ranker": ranker["name"],
        "version": ranker["version"],
        "promoted": ranker["promoted"],
    }
    document |= summary | {"verdict": ranker["verdict"], "trained_on": ranker["trained_on"]}
    trials = [[name, figure(value, 3)] for name, value in summary["trials"]]
    source = f"{summary['documents']:,} {ranker['recipe']['level']}s"
    lines = [
        f"{ranker['name']}@{ranker['version']} predicts {summary['label']}, from {source}.",
        f"Families of features: {', '.join(summary['families'])}",
        f"Learner: {summary['learner']}\n",
        table(["Tried", "Cross-validated correlation"], trials),
        *summary["tree"],
        ranker["verdict"],
    ]
    present(arguments, document, "\n".join(lines).strip())


def list_rankers(hub: Client, arguments: Namespace) -> None:
    rows = [
        {
            "ranker": one["name"],
            "version": one["version"],
            "label": one["summary"]["label"],
            "promoted": one["promoted"],
        }
        for one in hub.rankers()
    ]
    headings = {name: name.capitalize() for name in ("ranker", "version", "label", "promoted")}
    present_rows(arguments, "rankers", rows, headings)


def evaluate(hub: Client, arguments: Namespace) -> None:
    evaluation = hub.evaluate(arguments.name, arguments.on, arguments.fetch)
    result = evaluation["result"]
    present(arguments, result | {"points": evaluation["points"]}, lambda: _evaluation_text(result))
    say(*evaluation["notes"])


def _evaluation_text(result: Record) -> str:
    rankers = {"Constant": result["baseline"], "Ranker": result, "Oracle": result["oracle"]}
    measures = [
        [name, *(figure(row[key]) for key in _MEASURES), *map(figure, row["top_scores"])]
        for name, row in rankers.items()
    ]
    families = [
        [one["family"], _gain(one["alone"]), _gain(one["without"])] for one in result["families"]
    ]
    parts = [
        f"{result['label']} of {result['documents']:,} held out, {result['left_out']:,} not.",
        table(["", *_MEASURES.values(), "Top 25%", "50%", "75%", "All"], measures),
        table(["Family", "vBLEUΔ alone", "Without it"], families),
    ]
    return "\n\n".join(parts)


def _gain(found: Record) -> str:
    return f"{figure(found['vbleu_delta'])} (p = {figure(found['p_value'], 3)})"


def _ranked(hub: Client, arguments: Namespace) -> Record:
    rule = values_of(arguments, RULE)
    ranking = hub.rank(
        arguments.name, arguments.on, arguments.fetch, arguments.calibrate_on, **rule
    )
    say(ranking["decision"], *ranking["notes"], *ranking["doubts"])
    return ranking


def rank(hub: Client, arguments: Namespace) -> None:
    ranking = _ranked(hub, arguments)
    if arguments.campaign:
        campaign = hub.review_rejected(ranking, arguments.campaign, **values_of(arguments, _REVIEW))
        say(f"Drafted the campaign {campaign['name']} on the rejected. Add judges, then start it.")
    found = list(hub.ranked(ranking, arguments.why, None if arguments.json else ROWS_PRINTED))
    about = {name: ranking[name] for name in ("threshold", "decision", "shifts")}
    document = {"ranker": ranking["ranker_name"], **about, "documents": found}
    present(arguments, document, lambda: _ranking_text(found, ranking["level"]))
    if len(found) < ranking["size"]:
        say(
            f"These are the best of {ranking['size']:,}. For all, add --json or export the ranking."
        )


def _ranking_text(found: list[Record], level: str) -> str:
    rows = [
        [
            one["rank"],
            f"{one['document']}, segment {one['number']}"
            if level == "segment"
            else one["document"],
            figure(one["predicted"]),
            "yes" if one["accepted"] else "no",
            one["fault"] or "; ".join(f"{signed(x['effect'])} {x['feature']}" for x in one["why"]),
        ]
        for one in found
    ]
    return table(["Rank", "Document", "Predicted", "Accepted", ""], rows)


def export(hub: Client, arguments: Namespace) -> None:
    chunks = hub.export_ranking(_ranked(hub, arguments), arguments.format, arguments.part)
    write(arguments, chunks, is_binary=arguments.format == "xlsx")
