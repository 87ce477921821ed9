from django.db import models

from evalhub.accounts.models import InProject, validate_name
from evalhub.corpora.models import Corpus
from evalhub.systems.models import Submission


class Score(InProject):
    """One metric's result for a submission. Those made from earlier inputs stay as history."""

    project_path = "submission__corpus__project"
    listed_when_deleted = models.Q(complete=True)
    is_derived = True

    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="scores", db_index=False
    )
    metric = models.CharField(max_length=100)
    signature = models.TextField()
    inputs = models.CharField(max_length=64, help_text="A fingerprint of the texts and settings.")
    coverage = models.CharField(
        max_length=64, blank=True, help_text="A fingerprint of the segments that it lacks, if any."
    )
    notes = models.JSONField(default=list)
    base = models.ForeignKey(
        "self",
        models.DO_NOTHING,  # a metric's scores of a submission only ever go together
        null=True,
        related_name="patches",
        help_text="The earlier score that has the blocks which no correction has touched.",
    )
    complete = models.BooleanField(default=False, help_text="Nothing reads it until this is set.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["submission", "metric", "inputs"], name="scored_once")
        ]

    def __str__(self) -> str:
        return f"{self.metric} of {self.submission}"


class Total(InProject):
    """A score over the whole corpus or one domain."""

    project_path = "score__submission__corpus__project"
    listed_when_deleted = None

    score = models.ForeignKey(Score, models.CASCADE, related_name="totals", db_index=False)
    domain = models.TextField(blank=True, help_text="Empty for the whole corpus.")
    value = models.FloatField()
    low = models.FloatField(null=True, help_text="The 95% interval; one segment has none.")
    high = models.FloatField(null=True)
    segments = models.PositiveIntegerField(help_text="Those that have a score.")
    resampled = models.CharField(max_length=10, help_text="documents or segments")
    few_documents = models.PositiveSmallIntegerField(
        default=0, help_text="How many documents its tests speak for, if too few to resample."
    )
    units = models.BinaryField(help_text="The statistics summed by resampling unit, as .npy.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["score", "domain"], name="one_total")]

    def __str__(self) -> str:
        return f"{self.score}: {self.value:.2f}"


class StatisticsBlock(models.Model):
    """The statistics of `SIZE` segments, in document order, as .npy.

    A last column marks the segments that have a score.
    """

    SIZE = 500
    listed_when_deleted = None

    pk = models.CompositePrimaryKey("score", "number")
    score = models.ForeignKey(Score, models.CASCADE, related_name="blocks", db_index=False)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Block {self.number} of {self.score}"


class ImportedMetric(InProject):
    """What a corpus knows of its imported scores by the project's metric of this name."""

    project_path = "corpus__project"

    corpus = models.ForeignKey(
        Corpus, models.CASCADE, related_name="imported_metrics", db_index=False
    )
    name = models.CharField(max_length=100, validators=[validate_name])
    higher_is_better = models.BooleanField(default=True)
    reads_reference = models.BooleanField(
        default=False, help_text="Its scores go stale when a reference changes."
    )
    lowest = models.FloatField(null=True, help_text="Of the segments' scores.")
    highest = models.FloatField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["corpus", "name"], name="imported_metric_name")
        ]

    def __str__(self) -> str:
        return self.name
