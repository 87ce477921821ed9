"""The operator's own file. No page or endpoint can change it."""

import os
import tomllib
from pathlib import Path
from typing import Any

from evalhub.home import home
from scoring import InputError


def _read() -> dict[str, Any]:
    path = Path(os.environ.get("EVALHUB_CONFIG") or home() / "config.toml")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"The server's {path.name} cannot be read: {error}") from error


def commands() -> dict[str, dict[str, Any]]:
    """By name, each with a command line for every language pair that it translates."""
    found = _read().get("commands", {})
    if not (isinstance(found, dict) and all(isinstance(one, dict) for one in found.values())):
        raise InputError("In the server's configuration, each command is a table [commands.NAME].")
    return found


def private_addresses() -> list[str]:
    found = _read().get("private_addresses", [])
    if not isinstance(found, list):
        raise InputError('In the server\'s configuration, private_addresses is ["HOST:PORT", ...].')
    return [str(one).lower() for one in found]
