import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

from tests.processes.installation import Installation
from tests.support import ROOT


def test_the_demo_runs_from_a_built_wheel(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.check_call(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT]
    )
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"])
    python = tmp_path / "venv/bin/python"
    subprocess.check_call(
        [*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")]
    )
    # The dependencies are borrowed; a path in a .pth file does not bring the checkout along.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(sysconfig.get_path("purelib"))))

    with Installation(tmp_path / "home", python.with_name("evalhub")).serving("demo") as site:
        browser = build_opener(HTTPCookieProcessor())
        assert b"business-emails" in browser.open(site.link).read()
        assert (
            b"Apertium@2 is better than Apertium@1"
            in browser.open(f"{site.url}/admin/corpus/1/").read()
        )
        assert b".console" in browser.open(f"{site.url}/static/evalhub/console.css").read()
    assert list(packages.glob("scoring/text/__pycache__/*.nbi")), "the wheel's own code did not run"
