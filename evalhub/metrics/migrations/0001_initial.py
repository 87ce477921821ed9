import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0003_usernames"),
        ("corpora", "0002_codes_and_exclusions"),
    ]

    operations = [
        migrations.CreateModel(
            name="ProjectMetric",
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
                (
                    "kind",
                    models.CharField(
                        help_text="An installed metric, or `imported`.", max_length=100
                    ),
                ),
                ("settings", models.JSONField(blank=True, default=dict)),
                (
                    "is_default",
                    models.BooleanField(
                        default=False,
                        help_text="Nobody added it: every corpus has it until it is disabled.",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metrics",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "metric",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Choice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("enabled", models.BooleanField()),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
                (
                    "metric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="choices",
                        to="metrics.projectmetric",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredResult",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "key",
                        "metric",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="Of the signature and the texts that it read.", max_length=64
                    ),
                ),
                (
                    "statistics",
                    models.BinaryField(
                        help_text="Little-endian doubles. A NaN marks a missing one."
                    ),
                ),
                ("spans", models.JSONField(help_text="Each as a list of fields.", null=True)),
                (
                    "metric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="metrics.projectmetric",
                    ),
                ),
            ],
            options={
                "verbose_name": "costly result of a segment",
                "verbose_name_plural": "costly results of segments",
            },
        ),
        migrations.AddConstraint(
            model_name="projectmetric",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="metric_name"),
        ),
        migrations.AddConstraint(
            model_name="choice",
            constraint=models.UniqueConstraint(fields=("corpus", "metric"), name="one_choice"),
        ),
    ]
