"""Notes which stored schedules have chosen corpora or engines."""

from django.db import migrations


def carry_over(apps, schema_editor):
    schedules = apps.get_model("schedules", "Schedule").objects
    schedules.filter(corpora__isnull=False).update(chose_corpora=True)
    schedules.filter(engines__isnull=False).update(chose_corpora=True, chose_engines=True)


class Migration(migrations.Migration):
    dependencies = [("schedules", "0002_choices")]

    operations = [migrations.RunPython(carry_over)]
