from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="deletions",
            field=models.PositiveIntegerField(
                default=0, editable=False, help_text="Tells a job that rows went while it ran."
            ),
        ),
    ]
