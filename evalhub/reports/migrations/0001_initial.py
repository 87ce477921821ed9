import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Channel",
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
                    "address",
                    models.CharField(
                        help_text="An e-mail address, or a webhook's URL.", max_length=500
                    ),
                ),
                ("sealed_secret", models.TextField(blank=True, editable=False)),
                (
                    "alerts",
                    models.BooleanField(
                        default=True, help_text="Regressions, failed jobs and finished campaigns."
                    ),
                ),
                (
                    "reports",
                    models.BooleanField(
                        default=True, help_text="Those that are sent, as by a schedule."
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="channels",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "verbose_name": "recipient",
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("regression", "Regression"),
                            ("failed_job", "Failed Job"),
                            ("finished_campaign", "Finished Campaign"),
                            ("report", "Report"),
                            ("test", "Test"),
                        ],
                        max_length=20,
                    ),
                ),
                ("about", models.CharField(help_text="Which event it is.", max_length=64)),
                ("text", models.TextField()),
                ("path", models.TextField(help_text="The page with more.")),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.UUIDField(
                        help_text="The same on every try, so that a receiver can drop a repeat."
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("sent", models.DateTimeField(null=True)),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reports.channel",
                    ),
                ),
                (
                    "notice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reports.notice",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "request",
                    models.UUIDField(help_text="So that a job run twice makes one.", unique=True),
                ),
                ("title", models.TextField()),
                (
                    "scope",
                    models.JSONField(
                        help_text="The ids of its corpora, or none for the whole project."
                    ),
                ),
                (
                    "summary",
                    models.JSONField(help_text="What changed since the last one, as sentences."),
                ),
                ("sections", models.JSONField()),
                ("state", models.JSONField(help_text="What the next one is compared with.")),
                ("html", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="notice",
            name="report",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="reports.report",
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(
                fields=("project", "kind", "about"), name="told_once"
            ),
        ),
    ]
