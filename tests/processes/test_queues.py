"""Queues by kind, with real workers and a costly plug-in."""

import io
import os
import shutil
import signal
from pathlib import Path

import psycopg
import pytest

from tests.processes.test_worker import worker_at_the_gate
from tests.support import eventually


@pytest.fixture
def costly(evalhub, tmp_path):
    info = tmp_path / "costly" / "costly_metric-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: costly-metric\nVersion: 1\n")
    entries = "judge = costly_metric:Judge\nencoder = costly_metric:Encoder\n"
    (info / "entry_points.txt").write_text(f"[evalhub.metrics]\n{entries}")
    shutil.copy(Path(__file__).with_name("costly_metric.py"), info.parent)
    evalhub.environment |= {"PYTHONPATH": str(info.parent), "CALLS": str(tmp_path)}
    return evalhub


def corpus_with(site, kind):
    corpus = site.import_corpus("c", languages="de-en", source=io.BytesIO(b"1\n2\n3\n4\n"))
    project = site.call(f"corpora/{corpus}/")["project"]
    site.call(
        "project-metrics/", {"project": project, "name": "m", "kind": kind, "corpora": corpus}
    )
    return corpus


def test_a_hung_paid_metric_holds_up_nothing_and_once_killed_repeats_no_call(costly, tmp_path):
    with costly.serving("serve", "--workers", 1) as site:
        eventually(site.is_healthy)
        assert not costly.processes("paid")
        corpus = corpus_with(site, "judge")
        site.submit(corpus, "mt@1", io.BytesIO(b"a\nb\nhold\ncc\n"))
        worker = worker_at_the_gate(tmp_path)
        job = site.call("reports/", {"project": site.call(f"corpora/{corpus}/")["project"]})
        eventually(lambda: site.call(f"jobs/{job['id']}/")["state"] == "done")
        os.kill(worker, signal.SIGKILL)
        (tmp_path / "gate").touch()
        assert site.scores(corpus) == {"mt": {"m": 2}}
    assert (tmp_path / "calls").read_text().split() == ["a", "b", "hold", "cc"]


def test_jobs_wait_for_a_worker_of_their_queue_and_health_says_so(costly):
    queues = ["--queue", "chores", "--queue", "pages", "--queue", "any"]
    with costly.serving("serve", "--workers", 1, *queues) as site:
        eventually(site.is_healthy)
        corpus = corpus_with(site, "encoder")
        site.submit(corpus, "mt@1", io.BytesIO(b"a\nb\nc\nd\n"))
        with psycopg.connect(costly.database_url(), autocommit=True) as connection:
            connection.execute("UPDATE jobs_job SET not_before = '2000-01-01'")
        assert "wait in the queue models: 1" in costly.run("health", status=1).stdout
        with costly.running("serve", "--only", "worker", "--queue", "models"):
            assert site.scores(corpus) == {"mt": {"m": 1}}
            assert len(costly.processes("--queues")) == 4
            assert site.is_healthy()


def test_an_unknown_queue_is_refused(evalhub):
    said = evalhub.run("serve", "--only", "worker", "--queue", "gpu", status=2).stderr
    assert "There is no queue 'gpu'" in said
