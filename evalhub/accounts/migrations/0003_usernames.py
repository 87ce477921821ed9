import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_deletions"),
    ]

    operations = [
        migrations.AlterField(
            model_name="user",
            name="username",
            field=models.CharField(
                error_messages={"unique": "A user with that username exists already."},
                help_text="Letters, digits, and the signs that an e-mail address can have.",
                max_length=150,
                unique=True,
                validators=[
                    django.core.validators.RegexValidator(
                        "^[\\w.@+!#$%&'*/=?^`{|}~-]+\\Z",
                        "It has a space or another sign that a username cannot have.",
                    )
                ],
            ),
        ),
    ]
