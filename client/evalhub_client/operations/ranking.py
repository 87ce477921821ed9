"""Rankers and rankings."""

from evalhub_client.options import Option

PARTS = ("all", "accepted", "rejected")

TRAIN = [
    Option("name", "A name that exists gets a new version.", required=True, positional=True),
    Option(
        "on",
        "Versions whose documents have references or judgments.",
        many=True,
        required=True,
        label="Train on",
        metavar="CORPUS:SYSTEM",
    ),
    Option("label", "A metric or a criterion.", default="bleu", label="Predict"),
    Option("level", choices=("document", "segment"), default="document", label="For each"),
    Option(
        "pseudo_references",
        "Other MT systems, whose agreement is the strongest sign of quality. They must also "
        "translate whatever is ranked.",
        many=True,
        label="Pseudo-references",
        flags=["--pseudo-reference"],
        metavar="SYSTEM|all",
    ),
    Option(
        "training_data",
        "Corpora for the language models and coverage. Without, the documents' own text.",
        many=True,
        metavar="CORPUS",
    ),
    Option(
        "features",
        "Imported columns, or scores that need no reference.",
        many=True,
        label="More features",
        flags=["--feature"],
        metavar="NAME|all",
    ),
    Option(
        "time_constrained",
        kind="flag",
        default=False,
        label="Time-constrained: use no back-translation",
    ),
    Option(
        "method",
        "auto chooses by cross-validation, and m5p is a readable tree.",
        choices=("auto", "m5p"),
        default="auto",
    ),
    Option(
        "source_model",
        "A registered one.",
        label="Source language model",
        unset="Estimate one",
        metavar="NAME",
    ),
    Option(
        "target_model",
        "A registered one.",
        label="Target language model",
        unset="Estimate one",
        metavar="NAME",
    ),
]

RULE = [
    Option("top", "Accept this percentage. At first it is 25.", "percent"),
    Option("threshold", "The worst prediction to accept.", "number"),
    Option("quality", "Promise that few accepted documents are worse than this.", "number"),
    Option("risk", "How few, in percent. By default 10.", "percent"),
    Option("confidence", "How surely, in percent. By default 90.", "percent"),
]
"""What a ranking accepts: one of `top`, `threshold` and `quality`."""

PART = Option("part", "Which documents.", choices=PARTS, default="all")
