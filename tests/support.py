"""Helpers that any test may use."""

import io
import os
import time
import zipfile
from pathlib import Path

import openpyxl
import pytest

from evalhub.formats.files import InputFile
from evalhub.formats.hints import Hints

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "evalhub/demo/data"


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


def file_of(content, name="test.txt", **hints):
    return InputFile(name, io.BytesIO(as_bytes(content)), Hints(**hints))


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def workbook_of(**sheets):
    """Written by openpyxl, which EvalHub does not use."""
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def xliff_of(sources, targets):
    units = "".join(
        f'<trans-unit id="u{n}"><source>{source}</source><target>{target}</target></trans-unit>\n'
        for n, (source, target) in enumerate(zip(sources, targets, strict=True))
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        '<file original="shop" source-language="en" target-language="de" datatype="html">\n'
        f"<body>\n{units}</body></file></xliff>\n"
    )


def eventually(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(pause)
    return result
