"""Stored reports say whether they were sent, and take the shape of later ones."""

from django.db import migrations


def carry_over(apps, schema_editor):
    sent = set(apps.get_model("reports", "Notice").objects.values_list("report", flat=True))
    for report in apps.get_model("reports", "Report").objects.only("state", "sections"):
        for state in report.state.values():
            state["verdicts"] = {str(pk): "not recorded" for pk in state.pop("submissions")}
        for section in report.sections:
            section["remarks"] = []
        report.sent = report.pk in sent
        report.save(update_fields=["state", "sections", "sent"])


class Migration(migrations.Migration):
    dependencies = [("reports", "0002_sent")]

    operations = [migrations.RunPython(carry_over)]
