import datetime

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("systems", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="submission",
            options={"ordering": ["version__position", "version_id", "id"]},
        ),
        migrations.AlterModelOptions(
            name="version",
            options={"ordering": ["position", "id"]},
        ),
        migrations.AddField(
            model_name="submission",
            name="sets_terms",
            field=models.BooleanField(
                default=False,
                help_text="The newest such version's glossary is the corpus's, for Terms.",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="ordered_by",
            field=models.CharField(
                choices=[("label", "Label"), ("date", "Date"), ("hand", "Hand")],
                default="label",
                editable=False,
                max_length=5,
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="position",
            field=models.PositiveBigIntegerField(
                default=0, editable=False, help_text="A system's later versions have higher ones."
            ),
        ),
        migrations.AlterField(
            model_name="version",
            name="date",
            field=models.DateField(
                default=datetime.date.today, help_text="A date that is given places the version."
            ),
        ),
    ]
