"""Stored versions keep their order, and each corpus the glossary that its Terms went by."""

from django.db import migrations
from django.db.models import Exists, Min, OuterRef


def carry_over(apps, schema_editor):
    versions = apps.get_model("systems", "Version").objects.annotate(
        first=Min("submissions__created")
    )
    for position, version in enumerate(versions.order_by("date", "id"), 1):
        version.position = position
        if version.first and version.first.date() != version.date:
            version.ordered_by = "date"
        version.save(update_fields=["position", "ordered_by"])

    entries = apps.get_model("systems", "GlossaryEntry").objects.filter(version=OuterRef("version"))
    for corpus in apps.get_model("corpora", "Corpus").objects.all():
        with_glossary = corpus.submissions.filter(Exists(entries))
        if newest := with_glossary.order_by("version__position").last():
            with_glossary.filter(version__system=newest.version.system_id).update(sets_terms=True)


class Migration(migrations.Migration):
    dependencies = [("systems", "0002_order_and_terms")]

    operations = [migrations.RunPython(carry_over)]
