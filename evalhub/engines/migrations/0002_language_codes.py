from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("engines", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="engine",
            name="language_codes",
            field=models.CharField(
                blank=True,
                help_text="What to ask it for where it lacks a corpus's variety, such as de-AT=de.",
                max_length=500,
            ),
        ),
    ]
