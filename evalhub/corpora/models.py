from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Now

from evalhub.accounts.models import InProject, Project, name_field
from scoring import Background, InputError, Options
from scoring.text.languages import TOKENISERS, direction
from scoring.text.tokenisers import bleu_tokeniser


def validate_tokeniser(name: str) -> None:
    try:
        bleu_tokeniser(name or "none")
    except InputError as error:
        raise ValidationError(str(error)) from error


class Corpus(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    name = name_field()
    description = models.TextField(blank=True)
    source_language = models.CharField(max_length=100)
    target_language = models.CharField(max_length=100)
    segment_count = models.PositiveIntegerField("segments", default=0)
    document_count = models.PositiveIntegerField("documents", default=0)
    documents_marked = models.BooleanField(
        default=False, help_text="If not, every ten consecutive segments make a document."
    )
    domains = models.JSONField(default=list)
    has_source = models.BooleanField(default=False)
    has_references = models.BooleanField(default=False)
    has_codes = models.BooleanField(default=False, help_text="Its source has inline codes.")
    attributes = models.JSONField(default=list, help_text="The names of its segments' own columns.")
    left_out = models.JSONField(
        default=list, editable=False, help_text="The rows, from 1, that its file marked as bad."
    )
    exclusion_digest = models.CharField(max_length=64, blank=True, editable=False)
    tokeniser = models.CharField(
        max_length=20,
        blank=True,
        choices=[(name, name) for name in TOKENISERS],
        validators=[validate_tokeniser],
        help_text="For BLEU. If empty, the target language picks it.",
    )
    lowercase = models.BooleanField(default=False, help_text="BLEU ignores case.")
    normalise = models.BooleanField(
        default=True, help_text="Composed and decomposed letters match (Unicode NFC)."
    )
    source_digest = models.CharField(max_length=64, editable=False)
    fingerprint = models.CharField(
        max_length=64, editable=False, help_text="Of the texts, documents and exclusions."
    )
    revision = models.PositiveIntegerField(
        default=1, editable=False, help_text="Rises when references or exclusions change."
    )
    earlier_fingerprints = models.JSONField(
        default=list,
        editable=False,
        help_text="Of the last revisions that only corrections have followed, newest first.",
    )
    background_digest = models.CharField(max_length=64, blank=True, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "corpora"
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_corpus_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def languages(self) -> str:
        return f"{self.source_language} → {self.target_language}"

    @property
    def is_small(self) -> bool:
        """Whether a job on all of it takes only seconds."""
        return self.segment_count <= 10_000

    @property
    def source_direction(self) -> str:
        return direction(self.source_language)

    @property
    def target_direction(self) -> str:
        return direction(self.target_language)

    def options(self, background: Background | None = None) -> Options:
        tokeniser = self.tokeniser or None
        return Options(self.target_language, tokeniser, self.lowercase, self.normalise, background)


class BackgroundTable(models.Model):
    corpus = models.OneToOneField(Corpus, models.CASCADE, related_name="+")
    words = models.JSONField()
    total_words = models.PositiveBigIntegerField()
    total_documents = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"Background of {self.corpus}"

    def as_background(self) -> Background:
        return Background(self.words, self.total_words, self.total_documents)


class Document(InProject):
    project_path = "corpus__project"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="documents", db_index=False)
    number = models.PositiveIntegerField(help_text="From 1, in order of first appearance.")
    name = models.TextField()
    domain = models.TextField(blank=True)
    size = models.PositiveIntegerField(help_text="Its segments, which need not be consecutive.")
    first = models.PositiveIntegerField(help_text="The number of its first segment.")
    last = models.PositiveIntegerField(help_text="The number of its last segment.")
    offset = models.PositiveIntegerField(help_text="The segments in all earlier documents.")

    class Meta:
        ordering = ["corpus_id", "number"]
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="document_number")]

    def __str__(self) -> str:
        return self.name

    def segments(self) -> "models.QuerySet[Segment]":
        span = Segment.objects.filter(corpus=self.corpus_id, number__range=(self.first, self.last))
        return span.filter(document_number=self.number).order_by("number")


class NumberedText(models.Model):
    """One segment's text in some column. The primary key is the table's only index."""

    number = models.PositiveIntegerField(help_text="The segment, from 1.")
    text = models.TextField()
    codes = models.JSONField(null=True, help_text="Its inline codes, each as a list of fields.")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.text


class Segment(NumberedText):
    """Its text is the source."""

    pk = models.CompositePrimaryKey("corpus", "number")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="segments", db_index=False)
    document_number = models.PositiveIntegerField()
    place = models.PositiveIntegerField(help_text="The segments before it in its document.")
    key = models.TextField(blank=True, help_text="Its id in the imported file.")
    attributes = models.JSONField(null=True, help_text="Its other columns, by name.")


class Exclusion(models.Model):
    """A segment that no metric scores and no new campaign draws."""

    listed_when_deleted = None

    pk = models.CompositePrimaryKey("corpus", "number")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="exclusions", db_index=False)
    number = models.PositiveIntegerField("segment")

    def __str__(self) -> str:
        return f"Segment {self.number} of {self.corpus}"


class FilePart(models.Model):
    """A piece of an XLIFF file as it was uploaded, so that the same file can be handed back."""

    listed_when_deleted = None

    number = models.PositiveIntegerField()
    path = models.TextField(help_text="The file's name, or its place in a folder or zip.")
    data = models.BinaryField(help_text="Compressed by zlib.")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"Part {self.number} of {self.path}"


class CorpusFilePart(FilePart):
    pk = models.CompositePrimaryKey("corpus", "number")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="file_parts", db_index=False)


class Reference(InProject):
    project_path = "corpus__project"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="references", db_index=False)
    name = name_field()
    added_in = models.PositiveIntegerField(default=1, help_text="The corpus's revision.")
    digest = models.CharField(max_length=64, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="reference_name")]

    def __str__(self) -> str:
        return self.name


class ReferenceText(NumberedText):
    """An absent reference has no row."""

    pk = models.CompositePrimaryKey("reference", "number")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="texts", db_index=False)


class Correction(InProject):
    """What a reference said before a revision, so that every earlier revision can be told."""

    project_path = "reference__corpus__project"

    reference = models.ForeignKey(
        Reference, models.CASCADE, related_name="corrections", db_index=False
    )
    revision = models.PositiveIntegerField(help_text="The corpus's, after the correction.")
    number = models.PositiveIntegerField("segment")
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["-revision", "number"]
        constraints = [
            models.UniqueConstraint(
                fields=["reference", "number", "revision"], name="one_correction"
            )
        ]

    def __str__(self) -> str:
        return f"Segment {self.number} of reference {self.reference}"


class Finding(models.Model):
    """An entry of the cache in `findings.py`. It can be worked out again."""

    listed_when_deleted = None

    pk = models.CompositePrimaryKey("corpus", "question")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="findings", db_index=False)
    question = models.CharField(max_length=64)
    inputs = models.CharField(max_length=64)
    answer = models.TextField(help_text="JSON, as text since jsonb loses the order of keys.")
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name = "stored result"

    def __str__(self) -> str:
        return f"A result of {self.corpus}"
