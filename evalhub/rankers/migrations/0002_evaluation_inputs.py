from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rankers", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="evaluation",
            name="inputs",
            field=models.CharField(
                blank=True,
                help_text="A fingerprint of its features' inputs and its labels.",
                max_length=64,
            ),
        ),
    ]
