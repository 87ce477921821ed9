from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0003_list_earlier_imports"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="equal_shares",
            field=models.BooleanField(
                default=False,
                help_text="Each judge is dealt a share. Otherwise anyone takes any item.",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="doubted",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Their checks so far call for more."
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="guest",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="They can come back by name, at the open link.",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="hand",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                help_text="Their place among those who share the work, from 0.",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="hands",
            field=models.PositiveIntegerField(
                db_default=1, default=1, help_text="How many share it. With 1, they take any item."
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="last_active",
            field=models.DateTimeField(help_text="Of their latest answer.", null=True),
        ),
        migrations.AddField(
            model_name="judge",
            name="late",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="Answers that came too late to count."
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="share",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="About how many items fall to them in all."
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="shuffle",
            field=models.PositiveIntegerField(
                db_default=0, default=0, help_text="Differs from one deal to the next."
            ),
        ),
    ]
