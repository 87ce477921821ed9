"""Nothing tells a corpus's earlier imports of judgments apart, so they are listed as one."""

from django.db import migrations

MARK = """
UPDATE judging_assignment SET imports = %(imports)s::jsonb, history = (
    SELECT coalesce(jsonb_agg(earlier || jsonb_build_object('imports', %(imports)s::jsonb)
                              ORDER BY place), '[]')
    FROM jsonb_array_elements(history) WITH ORDINALITY AS each (earlier, place))
WHERE judge_id = ANY(%(judges)s)"""


def carry_over(apps, schema_editor):
    for campaign in apps.get_model("judging", "Campaign").objects.filter(state="imported"):
        judges = dict(campaign.judges.values_list("pk", "done"))
        entry = campaign.imports.create(file="all before the upgrade", added=sum(judges.values()))
        campaign.imports.update(created=campaign.created)
        with schema_editor.connection.cursor() as cursor:
            cursor.execute(MARK, {"imports": f'["{entry.pk}"]', "judges": list(judges)})


class Migration(migrations.Migration):
    dependencies = [("judging", "0002_imports")]

    operations = [migrations.RunPython(carry_over)]
