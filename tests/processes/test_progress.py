import io
from contextlib import redirect_stderr

import pytest

from evalhub_client.cli.progress import clock
from tests.support import eventually


@pytest.fixture
def terminal():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    return terminal


def test_a_terminal_sees_a_clock_only_while_slow_work_lasts(terminal):
    with redirect_stderr(terminal), clock("Slow"):
        eventually(lambda: "Slow 0" in terminal.getvalue())
    assert terminal.getvalue().endswith(" \r")


def test_work_that_ends_before_the_first_tick_shows_no_clock(terminal, monkeypatch):
    monkeypatch.setattr("evalhub_client.cli.progress._TICK_SECONDS", 3600)
    with redirect_stderr(terminal), clock("Quick"):
        pass
    assert "Quick" not in terminal.getvalue()
