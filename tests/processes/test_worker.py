"""Jobs under a real worker. test_recovery.py kills each kind of job, on each broker."""

import io
import os
import signal

import pytest

from tests.support import eventually


@pytest.fixture
def gated(evalhub, tmp_path, plugin):
    """An installation whose scoring waits until the file `gate` exists."""
    evalhub.environment |= {"PYTHONPATH": plugin, "GATE": str(tmp_path / "gate")}
    return evalhub


def worker_at_the_gate(tmp_path):
    marker = tmp_path / "gate.pid"
    worker = int(eventually(lambda: marker.exists() and marker.read_text()))
    marker.unlink()
    return worker


def start_a_job(site, size=2):
    corpus = site.import_corpus("c", languages="de-en", references=io.BytesIO(b"a b\nc d\n" * size))
    site.submit(corpus, "mt@1", io.BytesIO(b"a b\nc x\n" * size))
    return corpus


def test_a_long_job_shows_progress_holds_up_no_quick_one_and_outlives_ctrl_c(gated, tmp_path):
    with gated.serving("serve", "--workers", 1) as site:
        corpus = start_a_job(site, size=5001)
        worker_at_the_gate(tmp_path)
        quick = site.import_corpus("quick", languages="de-en", source=io.BytesIO(b"x\n"))
        site.submit(quick, "mt@1", io.BytesIO(b"y\n"))
        eventually(lambda: site.call("jobs/?state=done")["count"])
        [job] = site.call("jobs/?state=running")["results"]
        assert 0 < job["progress"] < 1
        assert site.call(f"corpora/{corpus}/leaderboard/")["systems"][0]["scores"] == {}
    assert site.process.returncode == 0
    eventually(lambda: not gated.processes(), seconds=2)
    (tmp_path / "gate").touch()
    with gated.serving() as site:
        assert site.scores(corpus)["mt"]["exact"] == 50
        assert site.call(f"jobs/{job['id']}/")["attempts"] == 1


def test_a_job_that_always_kills_its_worker_ends_with_a_reason_and_an_alert(gated, tmp_path):
    with gated.serving() as site:
        start_a_job(site)
        for _ in range(3):
            os.kill(worker_at_the_gate(tmp_path), signal.SIGKILL)
        [notice] = eventually(lambda: site.call("notices/")["results"])
        assert "failed: Its worker stopped 3 times" in notice["text"]
