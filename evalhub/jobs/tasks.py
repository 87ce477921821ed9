"""The only Celery tasks. Other apps name their work in the settings."""

import logging
from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.db import Error
from django.utils.module_loading import import_string

from evalhub.jobs import dispatch
from evalhub.jobs.broker import app
from evalhub.jobs.queues import CHORES, QUEUES

logger = logging.getLogger(__name__)


@app.task(name="work", throws=(Error,))
def work(queue: str) -> None:
    dispatch.work(QUEUES[queue])


@app.task(name="chores", throws=(Error,))
def chores(which: str) -> None:
    for path in settings.CHORES[which]:
        try:
            import_string(path)()
        except Error:
            raise
        except Exception:  # one that is broken must not stop the rest for good
            logger.exception("The chore %s failed", path)


@worker_ready.connect
def sweep_at_start(**_: Any) -> None:
    chores.apply_async(["often"], queue=CHORES.name)
