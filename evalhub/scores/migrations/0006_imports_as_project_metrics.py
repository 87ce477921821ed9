"""Lists each imported metric among its project's metrics, and notes the range of its scores.

Nobody has said that those scores read a reference, so they stay current as they did.
"""

import io

import numpy as np
from django.db import migrations, models


def list_imports(apps, schema_editor):
    for imported in apps.get_model("scores", "ImportedMetric").objects.select_related("corpus"):
        metric, _ = apps.get_model("metrics", "ProjectMetric").objects.get_or_create(
            project_id=imported.corpus.project_id, name=imported.name, kind="imported"
        )
        metric.choices.create(corpus=imported.corpus, enabled=True)
        ends = list(ends_of_blocks(apps, imported))
        imported.lowest = min(ends, default=None)
        imported.highest = max(ends, default=None)
        imported.save(update_fields=["lowest", "highest"])


def ends_of_blocks(apps, imported):
    blocks = apps.get_model("scores", "StatisticsBlock").objects.filter(
        score__submission__corpus=imported.corpus,
        score__metric=imported.name,
        score__signature__startswith="imported:",
    )
    for data in blocks.values_list("data", flat=True).iterator(500):
        rows = np.load(io.BytesIO(data))
        values = rows[rows[:, -1] > 0, 0]
        if len(values):
            yield float(values.min())
            yield float(values.max())


class Migration(migrations.Migration):
    dependencies = [
        ("metrics", "0001_initial"),
        ("scores", "0005_patches"),
    ]

    operations = [
        migrations.AddField(
            model_name="importedmetric",
            name="highest",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="importedmetric",
            name="lowest",
            field=models.FloatField(help_text="Of the segments' scores.", null=True),
        ),
        migrations.AddField(
            model_name="importedmetric",
            name="reads_reference",
            field=models.BooleanField(
                default=False, help_text="Its scores go stale when a reference changes."
            ),
        ),
        migrations.RunPython(list_imports),
    ]
