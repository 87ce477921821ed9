import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


def install_queue(apps, schema_editor):
    """pgmq as plain SQL, which needs no extension. Its script cannot be run twice."""
    from pgmq import get_embedded_install_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT to_regnamespace('pgmq')")
        if cursor.fetchone()[0] is None:
            cursor.execute(get_embedded_install_sql())


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(install_queue, migrations.RunPython.noop),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=30)),
                ("arguments", models.JSONField(default=dict)),
                ("title", models.TextField()),
                ("asked_by", models.TextField(blank=True)),
                (
                    "quick",
                    models.BooleanField(
                        default=False, help_text="Each worker keeps a process for these."
                    ),
                ),
                (
                    "group",
                    models.CharField(
                        blank=True,
                        help_text="A schedule's run. Jobs pass it on to those they queue.",
                        max_length=40,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("crashed", "Crashed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0, help_text="From 0 to 1.")),
                (
                    "reason",
                    models.TextField(
                        blank=True, help_text="Why it failed or waits, or what it found."
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "reviewed",
                    models.BooleanField(
                        default=False, help_text="Whether alerts have looked at it."
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "not_before",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now()),
                ),
                ("started", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "indexes": [
                    models.Index(
                        condition=models.Q(("state__in", ["queued", "running"])),
                        fields=["state"],
                        name="unfinished_jobs",
                    ),
                    models.Index(
                        condition=models.Q(("reviewed", False)),
                        fields=["id"],
                        name="unreviewed_jobs",
                    ),
                    models.Index(
                        condition=models.Q(("group", ""), _negated=True),
                        fields=["group"],
                        name="grouped_jobs",
                    ),
                ],
            },
        ),
    ]
