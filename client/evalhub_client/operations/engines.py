"""Engines and their runs."""

from evalhub_client.options import Option

KINDS = {
    "command": "A command on the server",
    "apy": "Apertium APy",
    "libretranslate": "LibreTranslate",
    "deepl": "DeepL",
    "openai": "OpenAI-compatible",
}

SETTINGS = [
    Option("kind", choices=list(KINDS), unset="Choose one"),
    Option("command", "Its name in the server's configuration.", metavar="NAME"),
    Option(
        "url", "Such as https://api.openai.com/v1. DeepL's follows from its key.", label="Address"
    ),
    Option("model", "For an OpenAI-compatible one."),
    Option("prompt", "Replaces its instruction. {source} and {target} name the languages."),
    Option(
        "language_codes",
        "What to ask it for where it lacks a corpus's variety, such as de-AT=de.",
        metavar="TAG=CODE,...",
    ),
    Option("requests_per_minute", "If it has a limit.", "integer", low=1, high=2**31 - 1),
]

RUN = [
    Option("afresh", "Discard the replies that an unfinished run has kept.", "flag", default=False),
    Option(
        "accept_faults",
        "Store the output even with many gaps or repeated replies.",
        "flag",
        default=False,
    ),
]
