"""Leaderboards, comparisons and reports."""

from evalhub_client.options import Option

REPORT_FORMATS = ("html", "xlsx", "md", "tex")

SCOPE = [
    Option("metric", "What to rank by. By default the primary measure.", flags=["-m", "--metric"]),
    Option("domain", "Score this domain alone."),
]
LEADERBOARD = [
    *SCOPE,
    Option("newest", "Only each system's newest version.", "flag", default=False),
]

PAIR = [
    Option("old", required=True, positional=True, metavar="OLD", help="SYSTEM@VERSION"),
    Option("new", required=True, positional=True, metavar="NEW", help="SYSTEM@VERSION"),
    Option(
        "metric",
        "For the verdict and the breakdowns. By default the primary measure.",
        flags=["-m", "--metric"],
    ),
]

REPORT = [Option("send", kind="flag", default=False, label="Send it to the project's recipients")]
