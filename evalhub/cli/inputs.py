"""Opens the files that a command names."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.hints import HINTED_FILES, Hints


def open_hinted(options: Namespace, path: str) -> InputFile:
    return InputFile.open(
        path, Hints(**{hint.name: getattr(options, hint.name) for hint in fields(Hints)})
    )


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
