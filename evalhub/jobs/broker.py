import os
import warnings
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging

# Celery warns root at length; our messages are JSON and carry nothing but a job's id.
warnings.filterwarnings("ignore", category=SecurityWarning)
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")
app = Celery("evalhub", include=["evalhub.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@setup_logging.connect
def keep_djangos_logging(**_: Any) -> None:
    """With no receiver here, Celery would put in a log handler of its own, which hides nothing."""
