"""Whether beat and the workers of every queue are at work."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models.functions import Now

from evalhub.core.locks import advisory_lock, is_held
from evalhub.jobs.models import Pulse
from evalhub.jobs.queues import QUEUES, Queue

STALLED_AFTER = timedelta(minutes=2)
BEAT = "beat"


def record(name: str) -> None:
    pulse = Pulse(name=name, time=Now())
    Pulse.objects.bulk_create(
        [pulse], update_conflicts=True, unique_fields=["name"], update_fields=["time"]
    )


@contextmanager
def answering(queue: Queue) -> Iterator[None]:
    """A worker in a long job answers no more calls, so a lock shows that it is still there."""
    with advisory_lock("queue", queue.name, shared=True):
        yield
        record(queue.name)


def stalls() -> list[str]:
    """A sentence for each part that has stopped."""
    recent = Pulse.objects.filter(time__gt=Now() - STALLED_AFTER)
    heard_from = set(recent.values_list("name", flat=True))
    if BEAT not in heard_from:  # then nobody calls the queues, and their silence says nothing
        return ["No worker has heard from beat lately."]
    return [
        f"No worker for {queue.label} has answered lately."
        for queue in QUEUES.values()
        if queue.name not in heard_from and not is_held("queue", queue.name)
    ]
