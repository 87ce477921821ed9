from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.db import models

from evalhub.accounts.models import InProject, Project, name_field
from evalhub.core.deleting import Rows
from evalhub.corpora.models import NumberedText
from evalhub.formats.limits import NAME_CHARACTERS
from evalhub.systems.models import Submission, validate_part

if TYPE_CHECKING:  # they would load all of scoring.ranking at every start
    from evalhub.rankers.shapes import (
        EvaluationPoints,
        EvaluationResult,
        RankerSummary,
        TradeOffPoint,
        TrainedOn,
    )
    from scoring.ranking.ranker import Shift


class RegisteredModel(models.Model):
    """A language model that an operator has brought, for every project."""

    name = name_field(unique=True)
    language = models.CharField(max_length=100)
    cased = models.BooleanField(default=False)
    file = models.CharField(max_length=64)

    class Meta:
        verbose_name = "language model"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class BackTranslation(models.Model):
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="+")
    system = models.TextField(blank=True, help_text="Whose engine made it, if one did.")
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Back-translation of {self.submission}"


class BackText(NumberedText):
    pk = models.CompositePrimaryKey("back_translation", "number")
    back_translation = models.ForeignKey(
        BackTranslation, models.CASCADE, related_name="texts", db_index=False
    )


class FeatureColumn(models.Model):
    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="feature_columns", db_index=False
    )
    name = name_field()
    values = models.BinaryField(help_text="A little-endian double for each segment.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["submission", "name"], name="column_name")]

    def __str__(self) -> str:
        return self.name


class Ranker(InProject):
    """One version, which never changes once it is trained."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rankers", db_index=False)
    name = models.CharField(max_length=NAME_CHARACTERS, validators=[validate_part])
    version = models.PositiveIntegerField()
    request = models.UUIDField(unique=True, help_text="So that a job run twice trains once.")
    promoted = models.BooleanField(help_text="The bare name means the newest promoted version.")
    verdict = models.TextField(blank=True, help_text="How it fared against the version before.")
    source_language = models.CharField(max_length=100)
    target_language = models.CharField(max_length=100)
    recipe = models.JSONField(help_text="What was asked for.")
    trained_on: models.JSONField[list[TrainedOn], list[TrainedOn]] = models.JSONField(
        help_text="The versions and texts that this came to."
    )
    summary: models.JSONField[RankerSummary, RankerSummary] = models.JSONField()
    file = models.CharField(max_length=64)
    model_files = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "-version"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="ranker_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def sign(self) -> int:
        return 1 if self.summary["higher_is_better"] else -1

    @property
    def level(self) -> str:
        return str(self.recipe["level"])

    @classmethod
    def effects_of_deleting(cls, going: Rows) -> Iterator[str]:
        if Submission not in going or cls in going:
            return
        lost = list(going[Submission].select_related("corpus", "version__system"))
        names = {(one.corpus.name, str(one.version)) for one in lost}
        for ranker in cls.objects.filter(project__in={one.corpus.project_id for one in lost}):
            read = {
                (one["corpus"], version)
                for one in ranker.trained_on
                for version in (one["version"], *one.get("pseudo_references", ()))
            }
            for corpus, version in sorted(read & names):
                yield (
                    f"The ranker {ranker.name} stays, but it learnt from {version} on {corpus}, "
                    "and may need that system to retrain or rank."
                )


class Evaluation(InProject):
    project_path = "ranker__project"

    ranker = models.ForeignKey(Ranker, models.CASCADE, related_name="evaluations", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    inputs = models.CharField(
        max_length=64, blank=True, help_text="A fingerprint of its features' inputs and its labels."
    )
    result: models.JSONField[EvaluationResult, EvaluationResult] = models.JSONField()
    points: models.JSONField[EvaluationPoints, EvaluationPoints] = models.JSONField(
        help_text="Each held-out document's prediction and label."
    )
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated"]
        constraints = [
            models.UniqueConstraint(fields=["ranker", "submission"], name="one_evaluation")
        ]

    def __str__(self) -> str:
        return f"{self.ranker} evaluated on {self.submission}"

    @classmethod
    def effects_of_deleting(cls, going: Rows) -> Iterator[str]:
        lost = [one.pk for one in going[cls].only("pk")] if cls in going else []
        promised = Ranking.objects.filter(rule__evaluation__in=lost)
        for ranking in promised.exclude(pk__in=going.get(Ranking, ())):
            if ranking.rule["quality"] is not None:
                yield f"{ranking} loses the evidence for its promise, and then accepts nothing."


class Ranking(InProject):
    project_path = "ranker__project"

    ranker = models.ForeignKey(Ranker, models.CASCADE, related_name="rankings", db_index=False)
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    inputs = models.CharField(max_length=64, help_text="A fingerprint of what its features read.")
    size = models.PositiveIntegerField()
    complete = models.BooleanField(default=False)
    shifts: models.JSONField[list[Shift], list[Shift]] = models.JSONField(
        default=list, help_text="How the batch is unlike the training data."
    )
    rule = models.JSONField(default=dict)
    threshold = models.FloatField(null=True, help_text="With none, nothing is accepted.")
    decision = models.TextField(blank=True)
    accepted = models.PositiveIntegerField(default=0)
    notes = models.JSONField(default=list)
    trade_off: models.JSONField[list[TradeOffPoint], list[TradeOffPoint]] = models.JSONField(
        default=list, help_text="What each top percentage would give."
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["ranker", "submission", "inputs"], name="ranked_once")
        ]

    def __str__(self) -> str:
        return f"{self.submission} ranked by {self.ranker}"


class Prediction(models.Model):
    is_derived = True

    pk = models.CompositePrimaryKey("ranking", "number")
    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="predictions", db_index=False)
    number = models.PositiveIntegerField(help_text="Of the document or segment.")
    merit = models.FloatField(help_text="The prediction, negated where lower is better.")
    fault = models.PositiveSmallIntegerField()
    seen = models.BooleanField()
    features = models.BinaryField(help_text="Little-endian doubles.")

    class Meta:
        indexes = [models.Index(fields=["ranking", "fault", "-merit", "number"], name="best_first")]

    def __str__(self) -> str:
        return f"Number {self.number} of {self.ranking}"
