import os
import re
import subprocess

from tests.support import ROOT


def test_the_walkthroughs_commands_work_and_say_what_it_shows(evalhub, tmp_path):
    text = (ROOT / "docs/walkthrough.md").read_text()
    commands, shown = (re.findall(rf"(?s)```{kind}\n(.*?)\n```", text) for kind in ("sh", "text"))
    environment = evalhub.environment | {"PATH": f"{evalhub.program.parent}:{os.defpath}"}
    script = ["bash", "-ec", "\n".join(["exec 2>&1", *commands])]
    done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert [line for line in shown if line not in done.stdout] == []
    assert shown[0] in (tmp_path / "emails/report.html").read_text()
