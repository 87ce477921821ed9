"""The metrics that a project sets up."""

from evalhub_client.options import Option

ADD_METRIC = [
    Option("name", "What its scores are called.", required=True, positional=True),
    Option("kind", "A built-in metric or a plug-in, such as bleu.", required=True),
    Option("settings", "Those that the kind accepts.", "pairs", flags=["--setting"]),
]

FIT_METRIC = [
    Option(
        "name",
        "What its scores are called. Fitting it again replaces them.",
        required=True,
        positional=True,
    ),
    Option(
        "on",
        "Corpora with judgments.",
        many=True,
        required=True,
        label="Fit it on",
        metavar="CORPUS",
    ),
    Option(
        "label", "The criterion to predict.", required=True, label="Criterion", metavar="CRITERION"
    ),
    Option(
        "inputs",
        "Without any, all that those corpora have, but for LTV and Terms.",
        many=True,
        label="From the metrics",
        flags=["--from"],
        metavar="METRIC",
    ),
]

AUTOMATIC = "auto"
OF_JUDGES = "judges:"
CHOOSE_PRIMARY = [
    Option(
        "measure",
        f"A metric, a criterion, or {AUTOMATIC} to take a choice back. Write {OF_JUDGES}NAME for a "
        "criterion that has a metric's name.",
        required=True,
    )
]
