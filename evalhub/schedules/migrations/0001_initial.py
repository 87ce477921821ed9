import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models
import evalhub.schedules.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("corpora", "0001_initial"),
        ("engines", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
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
                    "cron",
                    models.CharField(
                        default="0 6 * * MON",
                        help_text="Minute, hour, day of the month, month and weekday; * is any. 0 2 * * * is every night at two.",
                        max_length=100,
                        validators=[evalhub.schedules.models.validate_cron],
                        verbose_name="when",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default="UTC",
                        help_text="Such as Europe/Berlin.",
                        max_length=64,
                        validators=[evalhub.schedules.models.validate_time_zone],
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                ("rescore", models.BooleanField(default=True, verbose_name="score what is stale")),
                (
                    "calibrate",
                    models.BooleanField(default=True, verbose_name="refresh correlations"),
                ),
                (
                    "retrain",
                    models.BooleanField(
                        default=False,
                        help_text="A new version takes over only if it is better.",
                        verbose_name="retrain the project's rankers",
                    ),
                ),
                ("report", models.BooleanField(default=False, verbose_name="send a report")),
                ("next_run", models.DateTimeField(db_index=True, editable=False, null=True)),
                (
                    "corpora",
                    models.ManyToManyField(
                        blank=True,
                        help_text="With none, the whole project.",
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
                (
                    "engines",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Fetch their fresh output on those corpora.",
                        related_name="+",
                        to="engines.engine",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asked_by", models.TextField(blank=True, help_text="Empty if it was due.")),
                ("steps_begun", models.PositiveSmallIntegerField(default=0)),
                ("problems", models.JSONField(default=list)),
                ("started", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "schedule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="schedules.schedule",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddConstraint(
            model_name="schedule",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="schedule_name"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished", None)),
                fields=("schedule",),
                name="one_run_at_a_time",
            ),
        ),
    ]
