from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("systems", "0003_keep_order_and_terms"),
    ]

    operations = [
        migrations.AddField(
            model_name="system",
            name="reordered",
            field=models.BooleanField(
                default=False, editable=False, help_text="Since alerts last looked at its versions."
            ),
        ),
    ]
