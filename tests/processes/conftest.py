import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes.installation import Installation
from tests.support import need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One `evalhub serve` for all tests that leave it running."""
    with Installation(tmp_path_factory.mktemp("served")).serving() as site:
        yield site


@pytest.fixture
def evalhub(tmp_path):
    return Installation(tmp_path / "home")


@pytest.fixture
def plugin(tmp_path):
    """A folder that, on PYTHONPATH, is an installed package with a metric."""
    folder = tmp_path / "plugin"
    info = folder / "extra_metric-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: extra-metric\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[evalhub.metrics]\nexact = extra_metric:ExactMatch\n")
    shutil.copy(Path(__file__).with_name("extra_metric.py"), folder)
    return str(folder)


@pytest.fixture
def page(site):
    names = [
        os.environ.get("EVALHUB_TEST_BROWSER", "chromium"),
        "chromium-browser",
        "google-chrome",
    ]
    program = need(next(filter(None, map(shutil.which, names)), None), "Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page(
            base_url=site.url
        )
        errors = []

        def note(message):
            # Pages handle a refused or offline request; a missing file is a fault.
            if message.type == "error" and not re.search(
                "status of 400|DISCONNECTED", message.text
            ):
                errors.append(message.text)

        page.on("pageerror", errors.append)
        page.on("console", note)
        expect.set_options(timeout=30_000)
        yield page
        assert errors == []
