import shutil
from pathlib import Path

import pytest

from tests.processes.installation import Installation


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
