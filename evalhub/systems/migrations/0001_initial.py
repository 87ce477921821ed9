import datetime

import django.db.models.deletion
from django.db import migrations, models

import evalhub.systems.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64)),
                ("warnings", models.JSONField(default=list)),
                (
                    "untranslated",
                    models.BooleanField(default=False, help_text="Most of it copies the source."),
                ),
                ("checked_against", models.CharField(blank=True, editable=False, max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["version__date", "version_id", "id"],
            },
        ),
        migrations.CreateModel(
            name="System",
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
                        max_length=200, validators=[evalhub.systems.models.validate_part]
                    ),
                ),
                ("description", models.TextField(blank=True)),
                ("is_human", models.BooleanField(default=False, verbose_name="human translation")),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="systems",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                ("number", models.PositiveIntegerField(help_text="The segment, from 1.")),
                ("text", models.TextField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "submission",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="systems.submission",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        max_length=200, validators=[evalhub.systems.models.validate_part]
                    ),
                ),
                (
                    "date",
                    models.DateField(
                        default=datetime.date.today,
                        help_text="Versions are ordered by date, then by when they were added.",
                    ),
                ),
                (
                    "note",
                    models.TextField(
                        blank=True, help_text="What changed, such as dictionary update."
                    ),
                ),
                (
                    "metadata",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        validators=[evalhub.systems.models.validate_metadata],
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="systems.system",
                    ),
                ),
            ],
            options={
                "ordering": ["date", "id"],
            },
        ),
        migrations.AddField(
            model_name="submission",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="submissions",
                to="systems.version",
            ),
        ),
        migrations.CreateModel(
            name="GlossaryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.TextField()),
                ("target", models.TextField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="glossary",
                        to="systems.version",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "glossary entries",
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="one_system_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("system", "label"), name="version_label"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("corpus", "version"), name="one_submission"),
        ),
    ]
