import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Calibration",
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
                        help_text="A fingerprint of its scores and judgments.", max_length=64
                    ),
                ),
                ("result", models.JSONField()),
                ("updated", models.DateTimeField(auto_now=True)),
                (
                    "corpus",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
