"""Jobs under a real worker. test_recovery.py kills each kind of job, on each broker."""

import io
import os
import signal
import subprocess
import threading

import psycopg
import pytest

from evalhub.jobs.queues import ENGINES
from tests.processes.installation import Site
from tests.servers import http_server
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
    eventually(lambda: not gated.processes())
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


def test_long_jobs_run_after_every_idle_worker_for_them_was_killed(evalhub):
    with evalhub.serving() as site:
        eventually(site.is_healthy)
        evalhub.kill("any")
        job = site.call("reports/", {"project": site.call("projects/")["results"][0]["id"]})
        eventually(lambda: site.call(f"jobs/{job['id']}/")["state"] == "done")


def test_killing_serve_leaves_no_process_not_even_a_busy_worker_or_the_database(gated, tmp_path):
    with gated.serving() as site:
        start_a_job(site)
        worker_at_the_gate(tmp_path)
        site.process.kill()
        eventually(lambda: not gated.processes())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_an_engines_hung_command_ends_with_serve(evalhub, ending):
    evalhub.configure(f"[commands.x]\nde-en = 'env EVALHUB_HOME={evalhub.home} sleep 1000'")
    with evalhub.serving() as site:
        corpus = site.import_corpus("c", languages="de-en", source=io.BytesIO(b"x\n"))
        project = site.call(f"corpora/{corpus}/")["project"]
        about = {"project": project, "system": "e", "kind": "command", "command": "x"}
        site.call(f"engines/{site.call('engines/', about)['id']}/translate/", {"corpus": corpus})
        eventually(lambda: evalhub.processes("sleep"))
        site.process.send_signal(ending)
        eventually(lambda: not evalhub.processes())


def test_web_servers_that_are_killed_as_they_start_are_started_again(evalhub):
    with evalhub.running("serve", "--only", "web", "--port", 0, "--json") as process:
        killed = set()

        def kill_each_new_one():
            for server in set(evalhub.processes("evalhub.embedded.web")) - killed:
                server.kill()
                killed.add(server)
            return len(killed) > 12 or process.poll() is not None

        eventually(kill_each_new_one, pause=0)
        assert Site.of(evalhub, process).call("projects/")["count"] == 1


def test_serve_ends_with_a_reason_if_a_part_cannot_start(evalhub, tmp_path):
    (tmp_path / "waitress.py").write_text("raise SystemExit(7)")
    evalhub.environment["PYTHONPATH"] = str(tmp_path)
    said = evalhub.run("serve", "--only", "web", "--port", 0, status=2).stderr
    assert "The web server keeps stopping, with status 7" in said


def test_health_names_a_queue_whose_worker_has_stopped_answering(evalhub):
    with evalhub.serving("serve", "--workers", 1) as site:
        eventually(site.is_healthy)
        [worker] = evalhub.processes("any")
        answering = "SELECT FROM pg_locks WHERE locktype = 'advisory'"
        with psycopg.connect(evalhub.database_url(), autocommit=True) as connection:

            def is_stalled_once_frozen():
                """One that is frozen in the moment of answering a call counts as busy."""
                worker.resume()
                eventually(lambda: not connection.execute(answering).fetchall())
                worker.suspend()
                connection.execute("UPDATE jobs_pulse SET time = '2000-01-01' WHERE name = 'any'")
                return not site.is_healthy()

            eventually(is_stalled_once_frozen)
        assert "No worker for long jobs" in evalhub.run("health", status=1).stdout


def test_a_projects_hung_engines_hold_up_no_other_work(evalhub):
    release = threading.Event()

    def translate(site, corpus, server, system):
        project = site.call(f"corpora/{corpus}/")["project"]
        about = {"project": project, "system": system, "kind": "libretranslate", "url": server.url}
        engine = site.call("engines/", about)["id"]
        return site.call(f"engines/{engine}/translate/", {"corpus": corpus})

    with (
        http_server(lambda request: release.wait() and None) as hung,
        http_server(lambda request: (200, {"translatedText": request.json["q"]})) as sound,
        evalhub.serving("serve", "--workers", 1) as site,
    ):
        evalhub.configure(f'private_addresses = ["{hung.place}", "{sound.place}"]')
        stuck, other = (
            site.import_corpus(name, languages="de-en", source=io.BytesIO(b"x\n"))
            for name in ("stuck", "other")
        )
        try:
            for number in range(ENGINES.threads + 1):
                project = translate(site, stuck, hung, f"hung{number}")["project"]
            eventually(lambda: len(hung.requests) >= ENGINES.project_share)
            others = [
                translate(site, other, sound, "e"),
                site.call("reports/", {"project": project}),
            ]
            for job in others:
                eventually(lambda job=job: site.call(f"jobs/{job['id']}/")["state"] == "done")
            running = site.call("jobs/?kind=translate&state=running")
            assert running["count"] == ENGINES.project_share
        finally:
            release.set()


def test_a_command_whose_job_is_cancelled_ends_with_status_2_and_the_reason(gated, tmp_path, write):
    gated.run("import", "corpus", "c", "--reference", write("ref", ["a b"]), "-l", "de-en")
    arguments = ["submit", "c", "mt@1", write("mt", ["a c"])]
    with gated.start(*arguments, stderr=subprocess.PIPE) as waiting:
        try:
            worker_at_the_gate(tmp_path)
            [job] = gated.json("job", "list", "--state", "running")["jobs"]
            gated.run("job", "cancel", job["id"])
        finally:
            (tmp_path / "gate").touch()
        assert f"{job['title']}: Cancelled by" in waiting.communicate()[1]
    assert waiting.returncode == 2
    assert gated.json("job", "retry", job["id"])["state"] == "done"
