import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("systems", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=100)),
                ("signature", models.TextField()),
                (
                    "inputs",
                    models.CharField(
                        help_text="A fingerprint of the texts and settings.", max_length=64
                    ),
                ),
                ("notes", models.JSONField(default=list)),
                (
                    "complete",
                    models.BooleanField(
                        default=False, help_text="Nothing reads it until this is set."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "submission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="systems.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="StatisticsBlock",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "score",
                        "number",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "score",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="scores.score",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Total",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("domain", models.TextField(blank=True, help_text="Empty for the whole corpus.")),
                ("value", models.FloatField()),
                (
                    "low",
                    models.FloatField(
                        help_text="The 95% interval; one segment has none.", null=True
                    ),
                ),
                ("high", models.FloatField(null=True)),
                ("segments", models.PositiveIntegerField(help_text="Those that have a reference.")),
                ("resampled", models.CharField(help_text="documents or segments", max_length=10)),
                (
                    "units",
                    models.BinaryField(
                        help_text="The statistics summed by resampling unit, as .npy."
                    ),
                ),
                (
                    "score",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="totals",
                        to="scores.score",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ImportedMetric",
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
                        max_length=100, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                ("higher_is_better", models.BooleanField(default=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_metrics",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("corpus", "name"), name="imported_metric_name")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(
                fields=("submission", "metric", "inputs"), name="scored_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="total",
            constraint=models.UniqueConstraint(fields=("score", "domain"), name="one_total"),
        ),
    ]
