"""Stored reports say whether they were sent, and list their versions as later ones do."""

from django.db import migrations


def carry_over(apps, schema_editor):
    sent = set(apps.get_model("reports", "Notice").objects.values_list("report", flat=True))
    for report in apps.get_model("reports", "Report").objects.only("state"):
        for state in report.state.values():
            state["verdicts"] = {str(pk): "not recorded" for pk in state.pop("submissions")}
        report.sent = report.pk in sent
        report.save(update_fields=["state", "sent"])


class Migration(migrations.Migration):
    dependencies = [("reports", "0002_sent")]

    operations = [migrations.RunPython(carry_over)]
