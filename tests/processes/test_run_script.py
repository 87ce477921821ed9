"""Which Python `./run` takes. Each is the real one, made to report another version."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.support import ROOT

PRETENDER = """#!{python}
import sys
sys.version_info = (3, {minor}, 0)
if sys.argv[1] == "-c":
    exec(sys.argv[2])
else:
    sys.exit("Took 3.{minor}")
"""


@pytest.fixture
def run(tmp_path):
    """Runs a copy of the script among these Pythons, as far as making the environment."""
    for name in ("run", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "cat", "cksum", "dirname"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))

    def run(minor_versions):
        for name, minor in minor_versions.items():
            program = tmp_path / name
            program.parent.mkdir(parents=True, exist_ok=True)
            program.write_text(PRETENDER.format(python=sys.executable, minor=minor))
            program.chmod(0o755)
        path = {"PATH": str(tmp_path / "bin")}
        return subprocess.run([tmp_path / "run"], env=path, capture_output=True, text=True).stderr

    return run


def test_a_python_that_is_too_new_is_passed_over(run):
    assert "Took 3.13" in run({"bin/python3": 15, "bin/python3.13": 13})


def test_with_no_python_that_works_it_says_which_to_get(run):
    assert "needs Python 3.11, 3.12, 3.13 or 3.14" in run({"bin/python3": 15})


def test_an_environment_of_a_python_that_is_too_new_is_made_again(run):
    assert "Took 3.14" in run({".venv/bin/python": 15, ".venv/bin/pip": 15, "bin/python3": 14})


@pytest.mark.parametrize("minor", range(10, 17))
def test_the_metadata_allows_the_same_pythons(run, minor):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = f"3.{minor}" in SpecifierSet(project["requires-python"])
    assert ("Took" in run({"bin/python3": minor})) == allowed
