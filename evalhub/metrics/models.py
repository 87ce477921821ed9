from django.db import models

from evalhub.accounts.models import InProject, Project, validate_name
from evalhub.corpora.models import Corpus
from scoring import Metric
from scoring.metrics.registry import metric_kinds

IMPORTED = "imported"
FITTED = "fitted"


class ProjectMetric(InProject):
    """A built-in, plug-in, imported or fitted metric, under the name that its scores have."""

    # Only what somebody set up. An import is listed by corpus, and a default one is no loss.
    listed_when_deleted = models.Q(is_default=False) & ~models.Q(kind=IMPORTED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="metrics", db_index=False)
    name = models.CharField(max_length=100, validators=[validate_name])
    kind = models.CharField(max_length=100, help_text="An installed metric, or `imported`.")
    settings = models.JSONField(default=dict, blank=True)
    fit = models.JSONField(
        default=dict, blank=True, help_text="A fitted one's model and assessment."
    )
    is_default = models.BooleanField(
        default=False, help_text="Nobody added it: every corpus has it until it is disabled."
    )

    class Meta:
        verbose_name = "metric"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="metric_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_imported(self) -> bool:
        return self.kind == IMPORTED

    @property
    def is_fitted(self) -> bool:
        return self.kind == FITTED

    @property
    def metric_class(self) -> type[Metric] | None:
        """None if it is imported or fitted, or its plug-in is no longer installed."""
        return metric_kinds().get(self.kind)


class Choice(models.Model):
    """Somebody has enabled or disabled a metric on a corpus."""

    listed_when_deleted = None

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+", db_index=False)
    metric = models.ForeignKey(ProjectMetric, models.CASCADE, related_name="choices")
    enabled = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "metric"], name="one_choice")]

    def __str__(self) -> str:
        return f"{self.metric} on {self.corpus}"


class PrimaryChoice(models.Model):
    """Somebody has chosen the metric or the criterion that a project, or one corpus, goes by."""

    listed_when_deleted = None

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    corpus = models.OneToOneField(Corpus, models.CASCADE, null=True, related_name="+")
    metric = models.ForeignKey(ProjectMetric, models.CASCADE, null=True, related_name="+")
    criterion = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(corpus=None), name="one_primary"
            )
        ]

    def __str__(self) -> str:
        return str(self.metric or self.criterion)


class StoredResult(models.Model):
    """What a costly metric gave for one segment. All of the project's corpora share it."""

    pk = models.CompositePrimaryKey("key", "metric")
    key = models.CharField(max_length=64, help_text="Of the signature and the texts that it read.")
    metric = models.ForeignKey(ProjectMetric, models.CASCADE, related_name="+")
    statistics = models.BinaryField(help_text="Little-endian doubles. A NaN marks a missing one.")
    spans = models.JSONField(null=True, help_text="Each as a list of fields.")

    class Meta:
        verbose_name = "costly result of a segment"
        verbose_name_plural = "costly results of segments"

    def __str__(self) -> str:
        return f"A result of {self.metric}"
