import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0001_campaigns"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="imports",
            field=models.JSONField(
                db_default=[],
                default=list,
                help_text="The ids, as text, of those that gave this answer.",
            ),
        ),
        migrations.CreateModel(
            name="JudgmentImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.TextField(help_text="Its name.")),
                ("added", models.PositiveIntegerField(default=0)),
                ("revised", models.PositiveIntegerField(default=0)),
                ("imported_by", models.TextField(blank=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="judging.campaign",
                    ),
                ),
            ],
            options={
                "verbose_name": "import",
                "ordering": ["id"],
            },
        ),
    ]
