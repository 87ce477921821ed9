"""Whether beat and the workers of every queue are at work."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models.functions import Now

from evalhub.core.locks import advisory_lock, is_held
from evalhub.jobs import runner
from evalhub.jobs.models import Job, Pulse
from evalhub.jobs.queues import ANY, JOB_QUEUES, QUICK, Queue, taken_by

STALLED_AFTER = timedelta(minutes=2)
BEAT = "beat"
_TIME_TO_START = timedelta(seconds=30)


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
        return ["No worker for chores has heard from beat lately."]
    silent = [
        queue
        for queue in JOB_QUEUES
        if queue.name not in heard_from and not is_held("queue", queue.name)
    ]
    if QUICK in silent and ANY not in silent:  # which takes all of its jobs too
        silent.remove(QUICK)
    sentences = []
    for queue in silent:
        sentence = f"No worker for {queue.label} has answered lately."
        if waiting := _left_waiting(queue):
            sentences.append(f"{sentence} Jobs that wait in the queue {queue.name}: {waiting}.")
        elif not queue.on_demand:
            sentences.append(sentence)
    return sentences


def _left_waiting(queue: Queue) -> int:
    """Its jobs that nobody holds, though a worker has had time to start for them."""
    jobs = runner.due().filter(taken_by(queue), not_before__lt=Now() - _TIME_TO_START)
    return sum(
        state == Job.State.QUEUED or not is_held("job", pk)
        for pk, state in jobs.values_list("pk", "state")
    )
