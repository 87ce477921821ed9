"""The only Celery tasks. Other apps name their work in `settings.JOB_HANDLERS`."""

from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.utils.module_loading import import_string

from evalhub.jobs import runner, services
from evalhub.jobs.broker import app


@app.task(name="run")
def run(job_id: int) -> None:
    runner.run(job_id)


@app.task(name="sweep")
def sweep() -> None:
    services.sweep()
    for path in settings.UPKEEP:
        import_string(path)()


@worker_ready.connect
def sweep_at_start(**_: Any) -> None:
    sweep.delay()
