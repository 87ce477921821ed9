import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("systems", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Engine",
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
                            ("command", "A command on the server"),
                            ("apy", "Apertium APy"),
                            ("libretranslate", "LibreTranslate"),
                            ("deepl", "DeepL"),
                            ("openai", "OpenAI-compatible"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "command",
                    models.CharField(
                        blank=True,
                        help_text="Its name in the server's configuration.",
                        max_length=200,
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="Such as https://api.openai.com/v1. DeepL's follows from its key.",
                        max_length=500,
                        verbose_name="address",
                    ),
                ),
                ("sealed_key", models.TextField(blank=True, editable=False)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="For an OpenAI-compatible one.", max_length=200
                    ),
                ),
                (
                    "prompt",
                    models.TextField(
                        blank=True,
                        help_text="Replaces its instruction. {source} and {target} name the languages.",
                    ),
                ),
                (
                    "requests_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="If it has a limit.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "system",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="engine",
                        to="systems.system",
                    ),
                ),
            ],
            options={
                "ordering": ["system__name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Fetch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "settings",
                    models.CharField(help_text="A fingerprint of the engine's.", max_length=64),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "back_from",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="systems.submission",
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
                (
                    "engine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fetches",
                        to="engines.engine",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "unfinished runs",
            },
        ),
        migrations.CreateModel(
            name="Fetched",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "fetch",
                        "key",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="A fingerprint of the text that was sent.", max_length=64
                    ),
                ),
                ("text", models.TextField()),
                (
                    "fetch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="engines.fetch",
                    ),
                ),
            ],
        ),
    ]
