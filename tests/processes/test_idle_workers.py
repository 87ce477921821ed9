import os
from dataclasses import replace

from evalhub.embedded.supervisor import OnDemand
from evalhub.jobs.queues import PAID
from tests.support import eventually


def test_a_worker_on_demand_leaves_when_idle_and_comes_back_for_the_next_job(tmp_path, monkeypatch):
    (tmp_path / "idler.py").write_text("import signal\nsignal.pause()\n")
    now = [0]
    monkeypatch.setattr(
        "evalhub.embedded.supervisor.time", type("Clock", (), {"monotonic": lambda: now[0]})
    )
    queue = replace(PAID, idle_seconds=10)
    child = OnDemand("worker", "idler", os.environ | {"PYTHONPATH": str(tmp_path)}, queue=queue)

    def runs(in_demand):
        child.keep_running(in_demand)
        return child.process is not None

    try:
        assert not runs([])
        assert runs([queue])
        now[0] = 9
        assert runs([])
        assert not child.is_leaving
        now[0] = 11
        eventually(lambda: not runs([]))
        assert runs([queue])
    finally:
        child.kill()
