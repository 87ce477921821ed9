import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from evalhub.home import database_url
from tests.processes.installation import Installation
from tests.support import ROOT, eventually, need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """Copying a home takes a fraction of the time that setting one up does."""
    template = Installation(tmp_path_factory.mktemp("template"))
    Installation(template.home, sys.executable).run(ROOT / "manage.py", "migrate")

    def copy(path):
        subprocess.check_call(["cp", "-a", template.home, path])
        return Installation(path)

    return copy


@pytest.fixture
def new_database(postgres):
    def create():
        name = f"outside_{secrets.token_hex(4)}"
        with psycopg.connect(database_url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return database_url().removesuffix("postgres") + name

    return create


class Redis:
    def __init__(self, folder):
        self.socket = Path(folder) / "redis.sock"
        self.url = f"redis+socket://{self.socket}"
        self.start()

    def start(self):
        program = need(shutil.which("redis-server"), "Redis is not installed")
        options = ["--port", "0", "--unixsocket", self.socket, "--save", ""]
        self.process = subprocess.Popen([program, *options], stdout=subprocess.DEVNULL)
        eventually(self.socket.exists)

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.socket.unlink()

    def restart(self):
        self.stop()
        self.start()


@pytest.fixture
def redis():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        yield (server := Redis(folder))
        server.stop()


@pytest.fixture(scope="session")
def site(tmp_path_factory, new_home):
    """One `evalhub serve` for all tests that leave it running."""
    with new_home(tmp_path_factory.mktemp("served") / "home").serving() as site:
        yield site


@pytest.fixture
def evalhub(tmp_path, new_home):
    return new_home(tmp_path / "home")


@pytest.fixture
def unused(tmp_path):
    """An installation whose home does not exist yet."""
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
def page(request):
    names = [
        os.environ.get("EVALHUB_TEST_BROWSER", "chromium"),
        "chromium-browser",
        "google-chrome",
    ]
    program = need(next(filter(None, map(shutil.which, names)), None), "Chromium is not installed")
    on_site = "evalhub" not in request.fixturenames
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page(
            base_url=request.getfixturevalue("site").url if on_site else None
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


@pytest.fixture
def phone(page):
    """A browser with touch, whose tabs share their storage."""
    size, errors = {"width": 390, "height": 700}, []
    context = page.context.browser.new_context(viewport=size, has_touch=True, is_mobile=True)
    context.clock.install()
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    assert errors == []
