import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import evalhub.accounts.models
import evalhub.corpora.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                ("description", models.TextField(blank=True)),
                ("source_language", models.CharField(max_length=100)),
                ("target_language", models.CharField(max_length=100)),
                ("segment_count", models.PositiveIntegerField(default=0, verbose_name="segments")),
                (
                    "document_count",
                    models.PositiveIntegerField(default=0, verbose_name="documents"),
                ),
                (
                    "documents_marked",
                    models.BooleanField(
                        default=False,
                        help_text="If not, every ten consecutive segments make a document.",
                    ),
                ),
                ("domains", models.JSONField(default=list)),
                ("has_source", models.BooleanField(default=False)),
                ("has_references", models.BooleanField(default=False)),
                (
                    "tokeniser",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("13a", "13a"),
                            ("zh", "zh"),
                            ("char", "char"),
                            ("none", "none"),
                            ("intl", "intl"),
                            ("ja-mecab", "ja-mecab"),
                            ("ko-mecab", "ko-mecab"),
                            ("spm", "spm"),
                            ("flores101", "flores101"),
                            ("flores200", "flores200"),
                            ("spBLEU-1K", "spBLEU-1K"),
                        ],
                        help_text="For BLEU. If empty, the target language picks it.",
                        max_length=20,
                        validators=[evalhub.corpora.models.validate_tokeniser],
                    ),
                ),
                ("lowercase", models.BooleanField(default=False, help_text="BLEU ignores case.")),
                (
                    "normalise",
                    models.BooleanField(
                        default=True,
                        help_text="Composed and decomposed letters match (Unicode NFC).",
                    ),
                ),
                ("source_digest", models.CharField(editable=False, max_length=64)),
                (
                    "fingerprint",
                    models.CharField(
                        editable=False,
                        help_text="Of the source, documents and references.",
                        max_length=64,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=1,
                        editable=False,
                        help_text="Rises when a reference is added or corrected.",
                    ),
                ),
                ("background_digest", models.CharField(blank=True, editable=False, max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corpora",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "corpora",
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="BackgroundTable",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("words", models.JSONField()),
                ("total_words", models.PositiveBigIntegerField()),
                ("total_documents", models.PositiveBigIntegerField()),
                (
                    "corpus",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="From 1, in order of first appearance."),
                ),
                ("name", models.TextField()),
                ("domain", models.TextField(blank=True)),
                (
                    "size",
                    models.PositiveIntegerField(
                        help_text="Its segments, which need not be consecutive."
                    ),
                ),
                (
                    "first",
                    models.PositiveIntegerField(help_text="The number of its first segment."),
                ),
                ("last", models.PositiveIntegerField(help_text="The number of its last segment.")),
                (
                    "offset",
                    models.PositiveIntegerField(help_text="The segments in all earlier documents."),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="documents",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["corpus_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "corpus",
                        "question",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("question", models.CharField(max_length=64)),
                ("inputs", models.CharField(max_length=64)),
                (
                    "answer",
                    models.TextField(
                        help_text="JSON, as text since jsonb loses the order of keys."
                    ),
                ),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "verbose_name": "stored result",
            },
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                (
                    "added_in",
                    models.PositiveIntegerField(default=1, help_text="The corpus's revision."),
                ),
                ("digest", models.CharField(editable=False, max_length=64)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="references",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(help_text="The corpus's, after the correction."),
                ),
                ("number", models.PositiveIntegerField(verbose_name="segment")),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                (
                    "created",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="corpora.reference",
                    ),
                ),
            ],
            options={
                "ordering": ["-revision", "number"],
            },
        ),
        migrations.CreateModel(
            name="ReferenceText",
            fields=[
                ("number", models.PositiveIntegerField(help_text="The segment, from 1.")),
                ("text", models.TextField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "reference",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="corpora.reference",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("number", models.PositiveIntegerField(help_text="The segment, from 1.")),
                ("text", models.TextField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "corpus",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("document_number", models.PositiveIntegerField()),
                (
                    "place",
                    models.PositiveIntegerField(
                        help_text="The segments before it in its document."
                    ),
                ),
                ("key", models.TextField(blank=True, help_text="Its id in the imported file.")),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="one_corpus_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(fields=("corpus", "number"), name="document_number"),
        ),
        migrations.AddConstraint(
            model_name="reference",
            constraint=models.UniqueConstraint(fields=("corpus", "name"), name="reference_name"),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(
                fields=("reference", "number", "revision"), name="one_correction"
            ),
        ),
    ]
