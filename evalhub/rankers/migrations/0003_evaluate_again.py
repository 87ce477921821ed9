"""Stored evaluations name no inputs, so they count as stale until these jobs have run."""

from django.db import migrations


def carry_over(apps, schema_editor):
    for evaluation in apps.get_model("rankers", "Evaluation").objects.defer("result", "points"):
        ranker = evaluation.ranker
        apps.get_model("jobs", "Job").objects.create(
            project_id=ranker.project_id,
            kind="evaluate",
            title=f"Evaluate {ranker.name}@{ranker.version} again on {evaluation.submission.corpus.name}",
            asked_by="An upgrade",
            arguments={"ranker": ranker.pk, "submission": evaluation.submission_id},
        )


class Migration(migrations.Migration):
    dependencies = [("rankers", "0002_evaluation_inputs"), ("jobs", "0002_cancelled")]

    operations = [migrations.RunPython(carry_over)]
