from django.db import models

from evalhub.accounts.models import InProject, Project


class Job(InProject):
    """The row is the truth about a piece of work; a Celery message only says to look at it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"  # for a reason in the input
        CRASHED = "crashed"  # for a fault in EvalHub or the machine

    UNFINISHED = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    arguments = models.JSONField(default=dict)
    title = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    reason = models.TextField(blank=True, help_text="Why it failed.")
    attempts = models.PositiveSmallIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                fields=["state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="unfinished_jobs",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def went_wrong(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CRASHED)
