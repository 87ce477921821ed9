from django.db import models

from evalhub.accounts.models import InProject, Project, Role, name_field


class Report(InProject):
    """Stored as it was made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    request = models.UUIDField(unique=True, help_text="So that a job run twice makes one.")
    title = models.TextField()
    scope = models.JSONField(help_text="The ids of its corpora, or none for the whole project.")
    summary = models.JSONField(help_text="What changed since the last one, as sentences.")
    sections = models.JSONField()
    state = models.JSONField(help_text="What the next one is compared with.")
    sent = models.BooleanField(default=False, help_text="To the project's recipients.")
    html = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title


class Notice(InProject):
    """Something to tell the team, once."""

    class Kind(models.TextChoices):
        REGRESSION = "regression"
        FAILED_JOB = "failed_job"
        FINISHED_CAMPAIGN = "finished_campaign"
        REPORT = "report"
        TEST = "test"

    project = models.ForeignKey(Project, models.CASCADE, related_name="notices", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    about = models.CharField(max_length=64, help_text="Which event it is.")
    text = models.TextField()
    path = models.TextField(help_text="The page with more.")
    report = models.ForeignKey(Report, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    outdated = False
    """Set by `alerts.bring_up_to_date`."""
    is_derived = True

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "about"], name="told_once")
        ]

    def __str__(self) -> str:
        return self.text


class Channel(InProject):
    """Only managers see these, since a webhook's address can be a secret of its own."""

    viewer_role = Role.MANAGER

    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    name = name_field()
    address = models.CharField(max_length=500, help_text="An e-mail address, or a webhook's URL.")
    sealed_secret = models.TextField(blank=True, editable=False)
    alerts = models.BooleanField(
        default=True, help_text="Regressions, failed jobs and finished campaigns."
    )
    reports = models.BooleanField(default=True, help_text="Those that are sent, as by a schedule.")

    class Meta:
        verbose_name = "recipient"
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_webhook(self) -> bool:
        return "://" in self.address


class Delivery(models.Model):
    notice = models.ForeignKey(Notice, models.CASCADE, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    key = models.UUIDField(help_text="The same on every try, so that a receiver can drop a repeat.")
    tries = models.PositiveSmallIntegerField(default=0)
    sent = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"{self.notice} to {self.channel}"
