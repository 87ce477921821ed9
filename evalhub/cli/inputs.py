"""Opens the files that a command names."""

from argparse import Namespace
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.hints import HINTED_FILES, Hints
from evalhub_client.cli.arguments import values_of
from evalhub_client.operations.files import HINTS
from evalhub_client.options import given


def open_hinted(options: Namespace, path: str) -> InputFile:
    return InputFile.open(path, Hints(**given(HINTS, values_of(options, HINTS))))


def opened(options: Namespace, *names: str) -> dict[str, Any]:
    """Those of the named arguments that were given, as files or lists of files."""

    def open_one(name: str, path: str) -> InputFile:
        return open_hinted(options, path) if name in HINTED_FILES else InputFile.open(path)

    return {
        name: [open_one(name, path) for path in given]
        if isinstance(given, list)
        else open_one(name, given)
        for name in names
        if (given := getattr(options, name))
    }
