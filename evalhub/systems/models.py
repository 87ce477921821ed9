import datetime
import json
from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db import models

from evalhub.accounts.models import InProject, Project, validate_name
from evalhub.core.deleting import Rows
from evalhub.corpora.models import Corpus, FilePart, NumberedText
from evalhub.formats.limits import NAME_CHARACTERS
from evalhub.formats.records import is_storable


def validate_part(name: str) -> None:
    validate_name(name)
    if "@" in name:
        raise ValidationError("@ separates a system from its version, so neither can contain it.")


def validate_metadata(metadata: object) -> None:
    if not isinstance(metadata, dict):
        raise ValidationError('Metadata must be a JSON object, such as {"commit": "4f2a"}.')
    text = json.dumps(metadata, ensure_ascii=False)
    if "\\u0000" in text or not is_storable(text):
        raise ValidationError("Metadata cannot hold a NUL or half of a surrogate pair.")


class System(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=NAME_CHARACTERS, validators=[validate_part])
    description = models.TextField(blank=True)
    is_human = models.BooleanField("human translation", default=False)
    reordered = models.BooleanField(
        default=False, editable=False, help_text="Since alerts last looked at its versions."
    )

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_system_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Version(InProject):
    project_path = "system__project"

    class OrderedBy(models.TextChoices):
        LABEL = "label"
        DATE = "date"
        HAND = "hand"

    system = models.ForeignKey(System, models.CASCADE, related_name="versions")
    label = models.CharField(max_length=NAME_CHARACTERS, validators=[validate_part])
    date = models.DateField(
        default=datetime.date.today, help_text="A date that is given places the version."
    )
    position = models.PositiveBigIntegerField(
        default=0, editable=False, help_text="A system's later versions have higher ones."
    )
    ordered_by = models.CharField(
        max_length=5, choices=OrderedBy, default=OrderedBy.LABEL, editable=False
    )
    note = models.TextField(blank=True, help_text="What changed, such as dictionary update.")
    metadata = models.JSONField(default=dict, blank=True, validators=[validate_metadata])

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["system", "label"], name="version_label")]

    def __str__(self) -> str:
        return f"{self.system}@{self.label}"


class GlossaryEntry(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="glossary")
    source = models.TextField()
    target = models.TextField()

    class Meta:
        verbose_name_plural = "glossary entries"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"


class Submission(InProject):
    """What one version made of one corpus. Its translations never change."""

    project_path = "corpus__project"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="submissions", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="submissions")
    digest = models.CharField(max_length=64, editable=False)
    codes_digest = models.CharField(
        max_length=64, blank=True, editable=False, help_text="Empty if its format had no codes."
    )
    warnings = models.JSONField(default=list)
    untranslated = models.BooleanField(default=False, help_text="Most of it copies the source.")
    sets_terms = models.BooleanField(
        default=False, help_text="The newest such version's glossary is the corpus's, for Terms."
    )
    checked_against = models.CharField(max_length=64, blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["version__position", "version_id", "id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "version"], name="one_submission")]

    def __str__(self) -> str:
        return f"{self.version} on {self.corpus}"

    @classmethod
    def effects_of_deleting(cls, going: Rows) -> Iterator[str]:
        if cls in going and Corpus not in going:
            for one in going[cls].filter(sets_terms=True):
                yield f"Terms on {one.corpus} can no longer go by the glossary of {one.version}."

    @classmethod
    def before_deleting(cls, going: Rows) -> None:
        """Its neighbours get a verdict against each other."""
        if cls in going:
            System.objects.filter(versions__submissions__in=going[cls]).update(reordered=True)


class StoredInspection(models.Model):
    """The counts behind a submission's warnings, from which a correction updates them."""

    listed_when_deleted = None

    submission = models.OneToOneField(
        Submission, models.CASCADE, primary_key=True, related_name="+"
    )
    inputs = models.CharField(max_length=64, help_text="A fingerprint of the texts and settings.")
    tally = models.BinaryField(help_text="Arrays, as .npz.")
    code_warnings = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Inspection of {self.submission}"


class Translation(NumberedText):
    """An empty translation has no row."""

    pk = models.CompositePrimaryKey("submission", "number")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="texts", db_index=False)


class SubmissionFilePart(FilePart):
    pk = models.CompositePrimaryKey("submission", "number")
    submission = models.ForeignKey(
        Submission, models.CASCADE, related_name="file_parts", db_index=False
    )
