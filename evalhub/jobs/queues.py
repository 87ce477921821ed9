"""Which workers take which jobs. Each queue has processes of its own, so none holds up another."""

from dataclasses import dataclass

from django.db.models import Q

from evalhub.jobs.models import Job


@dataclass(frozen=True)
class Queue:
    name: str
    label: str
    kinds: tuple[str, ...] = ()
    """Jobs of these kinds run here, and on no other queue."""
    threads: int = 1
    """Jobs that one process runs at once. More than one suits only jobs that mostly wait."""
    project_share: int | None = None
    """The most jobs of one project that run at once, on all workers together."""


QUICK = Queue("quick", "quick jobs")
ANY = Queue("any", "long jobs")
ENGINES = Queue("engines", "engines' runs", kinds=("translate",), threads=32, project_share=4)
QUEUES = {queue.name: queue for queue in (QUICK, ANY, ENGINES)}
_QUEUE_OF_KIND = {kind: queue for queue in QUEUES.values() for kind in queue.kinds}


def queues_for(job: Job) -> list[Queue]:
    if job.kind in _QUEUE_OF_KIND:
        return [_QUEUE_OF_KIND[job.kind]]
    return [QUICK, ANY] if job.quick else [ANY]


def taken_by(queue: Queue) -> Q:
    """The condition on jobs whose `queues_for` has this queue."""
    if queue.kinds:
        return Q(kind__in=queue.kinds)
    general = ~Q(kind__in=list(_QUEUE_OF_KIND))
    return general & Q(quick=True) if queue == QUICK else general
