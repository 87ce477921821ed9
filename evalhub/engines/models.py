from django.core.validators import MinValueValidator
from django.db import models

from evalhub.accounts.models import InProject
from evalhub.corpora.models import Corpus
from evalhub.systems.models import Submission, System
from evalhub_client.operations.engines import KINDS


class Engine(InProject):
    project_path = "system__project"

    system = models.OneToOneField(System, models.CASCADE, related_name="engine")
    kind = models.CharField(max_length=20, choices=KINDS)
    command = models.CharField(
        max_length=200, blank=True, help_text="Its name in the server's configuration."
    )
    url = models.CharField(
        "address",
        max_length=500,
        blank=True,
        help_text="Such as https://api.openai.com/v1. DeepL's follows from its key.",
    )
    sealed_key = models.TextField(blank=True, editable=False)
    model = models.CharField(max_length=200, blank=True, help_text="For an OpenAI-compatible one.")
    prompt = models.TextField(
        blank=True, help_text="Replaces its instruction. {source} and {target} name the languages."
    )
    language_codes = models.CharField(
        max_length=500,
        blank=True,
        help_text="What to ask it for where it lacks a corpus's variety, such as de-AT=de.",
    )
    requests_per_minute = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)], help_text="If it has a limit."
    )

    class Meta:
        ordering = ["system__name", "id"]

    def __str__(self) -> str:
        return self.system.name


class Fetch(models.Model):
    """A run that is not finished. It keeps what has been paid for, until all is stored."""

    engine = models.ForeignKey(Engine, models.CASCADE, related_name="fetches")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    back_from = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="+")
    settings = models.CharField(max_length=64, help_text="A fingerprint of the engine's.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "unfinished runs"

    def __str__(self) -> str:
        return f"{self.engine} on {self.corpus}"


class Fetched(models.Model):
    listed_when_deleted = None

    pk = models.CompositePrimaryKey("fetch", "key")
    fetch = models.ForeignKey(Fetch, models.CASCADE, related_name="texts", db_index=False)
    key = models.CharField(max_length=64, help_text="A fingerprint of the text that was sent.")
    text = models.TextField()

    def __str__(self) -> str:
        return self.text
