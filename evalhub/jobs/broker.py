import os
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning

# Celery warns root at length; our messages are JSON and carry nothing but a job's id.
warnings.filterwarnings("ignore", category=SecurityWarning)
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")
app = Celery("evalhub", include=["evalhub.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
