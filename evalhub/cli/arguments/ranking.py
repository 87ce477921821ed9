"""The commands that train rankers and rank with them."""

from typing import Any

from evalhub.cli.arguments.common import add_command, add_group, output_options, reading_options

MANY: dict[str, Any] = {"action": "append", "default": []}


def add_to(commands: Any, imports: Any, exports: Any) -> None:
    _rankers(add_group(commands, "ranker", "train and evaluate rankers"))
    _rank(commands, exports)
    _inputs(imports)
    _language_models(add_group(commands, "language-model", "register ARPA and KenLM files"))


def _named(commands: Any, name: str, handler: str, summary: str, on: bool = False) -> Any:
    parser = add_command(commands, name, f"ranking.{handler}", summary)
    parser.add_argument("name", help="the ranker's, or NAME@VERSION")
    if on:
        parser.add_argument("--on", required=True, metavar="CORPUS:SYSTEM")
        parser.add_argument("--fetch", action="store_true", help="ask engines for missing inputs")
    return parser


def _rankers(commands: Any) -> None:
    add = _named(commands, "train", "train", "train a ranker, or a new version").add_argument
    add("--on", action="append", required=True, metavar="CORPUS:SYSTEM", help="repeat for several")
    add("--pseudo-reference", dest="pseudo_references", **MANY, metavar="SYSTEM|all")
    add("--training-data", **MANY, metavar="CORPUS", help="for language models and coverage")
    add("--label", default="bleu", help="a metric or criterion (default: %(default)s)")
    add("--level", choices=["document", "segment"], default="document")
    add("--method", choices=["auto", "m5p"], default="auto")
    add(
        "--feature", dest="features", **MANY, metavar="NAME|all", help="an imported column or score"
    )
    add("--time-constrained", action="store_true", help="use no back-translation")
    for side in ("source", "target"):
        add(f"--{side}-model", default="", metavar="NAME", help="a registered language model")
    _named(commands, "retrain", "retrain", "train again, and take over only if that is better")
    _named(commands, "evaluate", "evaluate", "measure it on held-out documents", on=True)
    _named(commands, "show", "show", "show what a ranker uses, and M5P's tree")
    add_command(commands, "list", "ranking.list_rankers", "list rankers and their versions")


def _rank(commands: Any, exports: Any) -> None:
    rank = _named(commands, "rank", "rank", "say which documents can be published", on=True)
    rank.add_argument("--why", action="store_true", help="add what moved each prediction most")
    rank.add_argument("--campaign", metavar="NAME", help="draft a campaign on the rejected")
    rank.add_argument(
        "--criterion", dest="criteria", **MANY, help="its protocol (default: adequacy)"
    )
    rank.add_argument("--sample", type=int, metavar="N", help="its segments (default: all)")
    export = _named(exports, "ranking", "export", "write ranked documents' text", on=True)
    export.add_argument("--part", choices=["all", "accepted", "rejected"], default="all")
    output_options(export)
    for parser in (rank, export):
        add = parser.add_argument_group("what to accept; at first, the top 25 percent").add_argument
        add("--top", type=percent, metavar="PERCENT")
        add("--threshold", type=float, help="the worst prediction to accept")
        add("--quality", type=float, help="promise that few accepted documents are worse")
        add("--risk", type=percent, metavar="PERCENT", help="how few (default: 10)")
        add("--confidence", type=percent, metavar="PERCENT", help="how surely (default: 90)")
        add("--calibrate-on", metavar="CORPUS:SYSTEM", help="default: cross-validation")


def percent(text: str) -> float:
    return float(text.removesuffix("%"))


def _inputs(imports: Any) -> None:
    summaries = {
        "back-translation": "import a version's output translated back, for rankers",
        "features": "import columns of numbers, a row for each segment, for rankers",
    }
    for name, summary in summaries.items():
        parser = add_command(imports, name, "ranking.import_input", summary)
        parser.set_defaults(what=name)
        parser.add_argument("corpus")
        parser.add_argument("version", metavar="SYSTEM@VERSION")
        parser.add_argument("file")
        reading_options(parser, preview=False)


def _language_models(commands: Any) -> None:
    add = add_command(
        commands, "add", "ranking.add_model", "store a copy of one", False
    ).add_argument
    add("name")
    add("file")
    add("-l", "--language", required=True)
    add("--cased", action="store_true", help="it was made from text with capitals")
    add_command(commands, "list", "ranking.list_models", "list them", False)
