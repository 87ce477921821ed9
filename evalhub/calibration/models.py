from django.db import models

from evalhub.accounts.models import InProject
from evalhub.corpora.models import Corpus


class Calibration(InProject):
    """The latest study of a corpus's metrics against its judgments."""

    project_path = "corpus__project"
    is_derived = True

    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="+")
    inputs = models.CharField(max_length=64, help_text="A fingerprint of its scores and judgments.")
    result = models.JSONField()
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Calibration of {self.corpus}"
