"""Which workers take which jobs. Each queue has processes of its own, so none holds up another."""

from dataclasses import dataclass

from django.db.models import Q

from evalhub.jobs.models import Job


@dataclass(frozen=True)
class Queue:
    name: str
    label: str
    kinds: tuple[str, ...] = ()
    """Jobs of these kinds run here, and on no other queue unless `any` helps."""
    helped_by_any: bool = False
    threads: int = 1
    """Jobs that one process runs at once. More than one suits only jobs that mostly wait."""
    project_share: int | None = None
    """The most jobs of one project that run at once, on all workers together."""
    on_demand: bool = True
    """Its process starts with its first job, so a queue that is not used takes no memory."""
    idle_seconds: int | None = 900
    """How long a process that was started on demand outlives its last job. None is for ever."""


CHORES = Queue("chores", "the sweep, alerts and schedules", on_demand=False)
PAGES = Queue(
    "pages", "pages' answers", ("compare", "judgments"), helped_by_any=True, on_demand=False
)
QUICK = Queue("quick", "quick jobs")
ANY = Queue("any", "long jobs", on_demand=False)
MODELS = Queue("models", "metrics that run a model", ("score-model",), idle_seconds=None)
PAID = Queue("paid", "paid metrics", ("score-paid",), threads=8, project_share=2)
DELIVERIES = Queue("deliveries", "deliveries", ("deliver",), threads=8, project_share=2)
ENGINES = Queue("engines", "engines' runs", ("translate",), threads=32, project_share=4)
JOB_QUEUES = (PAGES, QUICK, ANY, MODELS, PAID, DELIVERIES, ENGINES)
QUEUES = {queue.name: queue for queue in (CHORES, *JOB_QUEUES)}
_QUEUE_OF_KIND = {kind: queue for queue in JOB_QUEUES for kind in queue.kinds}
_KEPT_FROM_ANY = [kind for kind, queue in _QUEUE_OF_KIND.items() if not queue.helped_by_any]


def queues_for(job: Job) -> list[Queue]:
    if queue := _QUEUE_OF_KIND.get(job.kind):
        return [queue, ANY] if queue.helped_by_any else [queue]
    return [QUICK, ANY] if job.quick else [ANY]


def taken_by(queue: Queue) -> Q:
    """The condition on jobs whose `queues_for` has this queue."""
    if queue == ANY:
        return ~Q(kind__in=_KEPT_FROM_ANY)
    if queue == QUICK:
        return Q(quick=True) & ~Q(kind__in=list(_QUEUE_OF_KIND))
    return Q(kind__in=queue.kinds)
