import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models
import evalhub.systems.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("systems", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RegisteredModel",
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
                        max_length=200,
                        unique=True,
                        validators=[evalhub.accounts.models.validate_name],
                    ),
                ),
                ("language", models.CharField(max_length=100)),
                ("cased", models.BooleanField(default=False)),
                ("file", models.CharField(max_length=64)),
            ],
            options={
                "verbose_name": "language model",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="BackTranslation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "system",
                    models.TextField(blank=True, help_text="Whose engine made it, if one did."),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="systems.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BackText",
            fields=[
                ("number", models.PositiveIntegerField(help_text="The segment, from 1.")),
                ("text", models.TextField()),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "back_translation",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "back_translation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="rankers.backtranslation",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Ranker",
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
                ("version", models.PositiveIntegerField()),
                (
                    "request",
                    models.UUIDField(help_text="So that a job run twice trains once.", unique=True),
                ),
                (
                    "promoted",
                    models.BooleanField(
                        help_text="The bare name means the newest promoted version."
                    ),
                ),
                (
                    "verdict",
                    models.TextField(
                        blank=True, help_text="How it fared against the version before."
                    ),
                ),
                ("source_language", models.CharField(max_length=100)),
                ("target_language", models.CharField(max_length=100)),
                ("recipe", models.JSONField(help_text="What was asked for.")),
                (
                    "trained_on",
                    models.JSONField(help_text="The versions and texts that this came to."),
                ),
                ("summary", models.JSONField()),
                ("file", models.CharField(max_length=64)),
                ("model_files", models.JSONField(default=list)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rankers",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "-version"],
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("result", models.JSONField()),
                (
                    "points",
                    models.JSONField(help_text="Each held-out document's prediction and label."),
                ),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="systems.submission",
                    ),
                ),
                (
                    "ranker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="rankers.ranker",
                    ),
                ),
            ],
            options={
                "ordering": ["-updated"],
            },
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "inputs",
                    models.CharField(
                        help_text="A fingerprint of what its features read.", max_length=64
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("complete", models.BooleanField(default=False)),
                (
                    "shifts",
                    models.JSONField(
                        default=list, help_text="How the batch is unlike the training data."
                    ),
                ),
                ("rule", models.JSONField(default=dict)),
                (
                    "threshold",
                    models.FloatField(help_text="With none, nothing is accepted.", null=True),
                ),
                ("decision", models.TextField(blank=True)),
                ("accepted", models.PositiveIntegerField(default=0)),
                ("notes", models.JSONField(default=list)),
                (
                    "trade_off",
                    models.JSONField(
                        default=list, help_text="What each top percentage would give."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "ranker",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rankings",
                        to="rankers.ranker",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="systems.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "ranking",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Of the document or segment.")),
                (
                    "merit",
                    models.FloatField(help_text="The prediction, negated where lower is better."),
                ),
                ("fault", models.PositiveSmallIntegerField()),
                ("seen", models.BooleanField()),
                ("features", models.BinaryField(help_text="Little-endian doubles.")),
                (
                    "ranking",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="rankers.ranking",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FeatureColumn",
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
                    "values",
                    models.BinaryField(help_text="A little-endian double for each segment."),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feature_columns",
                        to="systems.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("submission", "name"), name="column_name")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="ranker",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "version"), name="ranker_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(
                fields=("ranker", "submission"), name="one_evaluation"
            ),
        ),
        migrations.AddConstraint(
            model_name="ranking",
            constraint=models.UniqueConstraint(
                fields=("ranker", "submission", "inputs"), name="ranked_once"
            ),
        ),
        migrations.AddIndex(
            model_name="prediction",
            index=models.Index(fields=["ranking", "fault", "-merit", "number"], name="best_first"),
        ),
    ]
