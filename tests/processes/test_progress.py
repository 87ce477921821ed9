import io
import sys

from evalhub.cli.progress import clock
from tests.support import eventually


def test_a_terminal_sees_a_clock_only_while_slow_work_lasts(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    with clock("Quick"):
        pass
    with clock("Slow"):
        eventually(lambda: "Slow 00:" in terminal.getvalue(), seconds=10)
    assert "Quick" not in terminal.getvalue()
    assert terminal.getvalue().endswith(" \r")
