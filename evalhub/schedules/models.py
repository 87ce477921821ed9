import zoneinfo
from datetime import datetime

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.db import models

from evalhub.accounts.models import InProject, Project, name_field
from evalhub.corpora.models import Corpus
from evalhub.engines.models import Engine


def validate_cron(expression: str) -> None:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("It needs five fields")
        next(CronSim(expression, datetime.now()))
    except (CronSimError, StopIteration) as error:
        example = "0 6 * * MON is Mondays at 06:00"
        raise ValidationError(
            f"{str(error) or 'That time never comes'}. For example, {example}."
        ) from error


def validate_time_zone(name: str) -> None:
    if name not in zoneinfo.available_timezones():
        raise ValidationError("Name a time zone such as Europe/Berlin or UTC.")


class Schedule(InProject):
    """Its steps run in the order of these fields, each after the one before has ended."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules", db_index=False)
    name = name_field()
    cron = models.CharField(
        "when",
        max_length=100,
        default="0 6 * * MON",
        validators=[validate_cron],
        help_text="Minute, hour, day of the month, month and weekday; * is any. "
        "0 2 * * * is every night at two.",
    )
    time_zone = models.CharField(
        max_length=64,
        default="UTC",
        validators=[validate_time_zone],
        help_text="Such as Europe/Berlin.",
    )
    enabled = models.BooleanField(default=True)
    corpora = models.ManyToManyField(
        Corpus, blank=True, related_name="+", help_text="With none, the whole project."
    )
    engines = models.ManyToManyField(
        Engine, blank=True, related_name="+", help_text="Fetch their fresh output on those corpora."
    )
    rescore = models.BooleanField("score what is stale", default=True)
    calibrate = models.BooleanField("refresh correlations", default=True)
    retrain = models.BooleanField(
        "retrain the project's rankers",
        default=False,
        help_text="A new version takes over only if it is better.",
    )
    report = models.BooleanField("send a report", default=False)
    # Deleting the last of its choices must not turn a schedule into one that never had any.
    chose_corpora = models.BooleanField(default=False, editable=False)
    chose_engines = models.BooleanField(default=False, editable=False)
    next_run = models.DateTimeField(null=True, editable=False, db_index=True)

    class Meta:
        ordering = ["name", "id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="schedule_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_lost_its_corpora(self) -> bool:
        return (self.chose_corpora or self.engines.exists()) and not self.corpora.exists()

    @property
    def loss(self) -> str:
        """What it can no longer do, if anything."""
        if self.has_lost_its_corpora:
            return "Its corpora have been deleted, so it does nothing. Change its settings."
        if self.chose_engines and not self.engines.exists():
            return "Its engines have been deleted, so it fetches nothing. Change its settings."
        return ""

    def times_after(self, moment: datetime) -> CronSim:
        return CronSim(self.cron, self.local(moment))

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zoneinfo.ZoneInfo(self.time_zone))


class Run(InProject):
    project_path = "schedule__project"

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="runs")
    asked_by = models.TextField(blank=True, help_text="Empty if it was due.")
    steps_begun = models.PositiveSmallIntegerField(default=0)
    problems = models.JSONField(default=list)
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["schedule"], condition=models.Q(finished=None), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"{self.schedule} at {self.started:%Y-%m-%d %H:%M} UTC"

    @property
    def group(self) -> str:
        return f"run {self.pk}"

    @property
    def state(self) -> str:
        if not self.finished:
            return "running"
        return "failed" if self.problems else "done"
