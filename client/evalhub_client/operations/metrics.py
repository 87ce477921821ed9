"""The metrics that a project sets up."""

from evalhub_client.options import Option

ADD_METRIC = [
    Option("name", "What its scores are called.", required=True, positional=True),
    Option("kind", "A built-in metric or a plug-in, such as bleu.", required=True),
    Option("settings", "Those that the kind accepts.", "pairs", flags=["--setting"]),
]
