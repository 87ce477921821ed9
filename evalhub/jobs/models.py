from django.db import models
from django.db.models.functions import Now

from evalhub.accounts.models import InProject, Project


class Job(InProject):
    """The row is the truth about a piece of work; a Celery message only says to look for some."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"  # for a reason in the input
        CRASHED = "crashed"  # for a fault in EvalHub or the machine
        CANCELLED = "cancelled"  # by a person, or as what it was for has been deleted

    UNFINISHED = (State.QUEUED, State.RUNNING)
    WENT_WRONG = (State.FAILED, State.CRASHED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    title = models.TextField()
    asked_by = models.TextField(blank=True)
    quick = models.BooleanField(default=False, help_text="Each worker keeps a process for these.")
    group = models.CharField(
        max_length=40,
        blank=True,
        help_text="A schedule's run. Jobs pass it on to those they queue.",
    )
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    reason = models.TextField(blank=True, help_text="Why it failed or waits, or what it found.")
    attempts = models.PositiveSmallIntegerField(default=0)
    reviewed = models.BooleanField(default=False, help_text="Whether alerts have looked at it.")
    created = models.DateTimeField(auto_now_add=True)
    not_before = models.DateTimeField(db_default=Now())
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                fields=["state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="unfinished_jobs",
            ),
            models.Index(fields=["id"], condition=models.Q(reviewed=False), name="unreviewed_jobs"),
            models.Index(fields=["group"], condition=~models.Q(group=""), name="grouped_jobs"),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def went_wrong(self) -> bool:
        return self.state in self.WENT_WRONG

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def ended_undone(self) -> bool:
        return self.went_wrong or self.state == self.State.CANCELLED


class Pulse(models.Model):
    """The last time that beat, or a worker of one queue, was heard through the broker."""

    name = models.CharField(max_length=30, primary_key=True)
    time = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.name} at {self.time}"
