from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scores", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="total",
            name="few_documents",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="How many documents its tests speak for, if too few to resample.",
            ),
        ),
    ]
