"""Helpers that any test may use."""

import io
import os
import time
from pathlib import Path

import pytest

from evalhub.formats.files import InputFile

ROOT = Path(__file__).parents[1]


def need(available, reason):
    """Skip without it, except in CI, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("EVALHUB_TEST_EVERYTHING") else pytest.skip)(reason)
    return available


def lines_of(path):
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def as_bytes(content):
    if isinstance(content, list):
        content = "".join(f"{line}\n" for line in content)
    return content.encode() if isinstance(content, str) else content


def file_of(content, name="test.txt"):
    return InputFile(name, io.BytesIO(as_bytes(content)))


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return result
