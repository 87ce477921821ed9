from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reports", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="report",
            name="sent",
            field=models.BooleanField(default=False, help_text="To the project's recipients."),
        ),
    ]
