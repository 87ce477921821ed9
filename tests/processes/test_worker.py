"""Jobs under a real worker, on each broker."""

import io
import os
import signal

import pytest

from tests.processes.installation import Installation
from tests.support import eventually, need


@pytest.fixture(params=["postgresql", "redis"])
def gated(request, tmp_path, plugin):
    """An installation whose scoring waits until the file `gate` exists."""
    environment = {"PYTHONPATH": plugin, "GATE": str(tmp_path / "gate")}
    if request.param == "redis":
        url = os.environ.get("EVALHUB_TEST_REDIS_URL")
        environment["EVALHUB_BROKER_URL"] = need(url, "EVALHUB_TEST_REDIS_URL names no Redis")
    return Installation(tmp_path / "home", **environment)


def start_a_job(site, tmp_path):
    """The corpus, and the process id of the worker that is now in the middle of scoring it."""
    corpus = site.import_corpus("c", languages="de-en", references=io.BytesIO(b"a b\nc d\n"))
    site.submit(corpus, "mt@1", io.BytesIO(b"a b\nc x\n"))
    marker = tmp_path / "gate.pid"
    return corpus, int(eventually(lambda: marker.exists() and marker.read_text()))


def test_a_worker_runs_a_job_and_shows_its_progress(gated, tmp_path):
    with gated.serving() as site:
        corpus, _ = start_a_job(site, tmp_path)
        [job] = site.call("jobs/")["results"]
        assert job["state"] == "running"
        assert 0 < job["progress"] < 1
        assert site.call(f"corpora/{corpus}/leaderboard/")["systems"][0]["scores"] == {}
        (tmp_path / "gate").touch()
        assert site.scores(corpus)["mt"]["exact"] == 50
        assert site.call("jobs/")["results"][0]["attempts"] == 1


def test_beat_takes_up_the_job_of_a_killed_worker_and_it_is_stored_once(gated, tmp_path):
    with gated.serving() as site:
        corpus, worker = start_a_job(site, tmp_path)
        os.kill(worker, signal.SIGKILL)
        (tmp_path / "gate").touch()
        assert site.scores(corpus)["mt"]["exact"] == 50
        assert [job["attempts"] for job in site.call("jobs/")["results"]] == [2]
        assert site.call("scores/")["count"] == 8


def test_ctrl_c_stops_everything_and_the_next_start_finishes_the_job(gated, tmp_path):
    with gated.serving() as site:
        corpus, _ = start_a_job(site, tmp_path)
    assert site.process.returncode == 0
    eventually(lambda: not gated.processes(), seconds=2)
    (tmp_path / "gate").touch()
    with gated.serving() as site:
        assert site.scores(corpus)["mt"]["exact"] == 50
