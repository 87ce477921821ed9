from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("schedules", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="schedule",
            name="chose_corpora",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="schedule",
            name="chose_engines",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
