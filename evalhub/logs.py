"""Keeps links that are credentials out of the log, whichever library writes the line."""

import logging
import re

_SLASH = "(?:/|%2F)+"
_KEY = r"[\w.~-]+"
_SECRETS = re.compile(
    rf"""
    ({_SLASH}(?:judge|join){_SLASH}) \d+-{_KEY}
    | ({_SLASH}password{_SLASH}\w+{_SLASH}) {_KEY}
    | (sesame(?:=|%3D)) {_KEY}
    | \b\d+-[0-9a-f]{{16}}\.[\w-]{{43}}  # a judge's or a guest's key, without its address
    """,
    re.VERBOSE | re.IGNORECASE,
)


def without_secrets(text: str) -> str:
    return _SECRETS.sub(r"\1\2\3[hidden]", text)


class DiscreetFormatter(logging.Formatter):
    """It works on the finished text, since a traceback can quote an address too."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))
