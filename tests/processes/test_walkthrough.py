"""The walk-through, on a local home and through a server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes.installation import Installation
from tests.support import ROOT

RELEASE = "97baf23"


def blocks(text, kind):
    return re.findall(rf"(?s)```{kind}\n(.*?)\n```", text)


def follow(text, installation, folder, **environment):
    """What its commands print."""
    environment |= {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    folder.mkdir()
    script = ["bash", "-ec", "\n".join(["exec 2>&1", *blocks(text, "sh")])]
    options = {"env": installation.environment | environment, "capture_output": True, "text": True}
    done = subprocess.run(script, cwd=folder, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_walkthroughs_commands_work_and_say_what_it_shows(evalhub, tmp_path):
    text = (ROOT / "docs/walkthrough.md").read_text()
    printed, shown = follow(text, evalhub, tmp_path / "work"), blocks(text, "text")
    assert [line for line in shown if line not in printed] == []
    assert shown[0] in (tmp_path / "work/emails/report.html").read_text()


def test_the_first_releases_walkthrough_prints_the_same_through_a_server(evalhub, tmp_path):
    shown = subprocess.run(
        ["git", "show", f"{RELEASE}:docs/walkthrough.md"], cwd=ROOT, capture_output=True, text=True
    )
    if shown.returncode:
        pytest.skip("This copy lacks the first release's commit.")
    text = re.sub(r"evalhub backup .*", "", shown.stdout)  # which is the operator's
    locally = follow(text, evalhub, tmp_path / "local")
    nowhere = Installation(tmp_path / "no-home")
    with Installation(tmp_path / "server").serving() as site:
        access = {"EVALHUB_SERVER": site.url, "EVALHUB_TOKEN": site.token}
        remotely = follow(text, nowhere, tmp_path / "remote", **access)

    def comparable(printed):
        return re.sub(r"-{5,}| +", " ", re.sub(r"http://\S+", "LINK", printed))

    assert comparable(remotely) == comparable(locally)
    assert not nowhere.home.exists()
