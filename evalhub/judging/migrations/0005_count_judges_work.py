"""Fills in what judges now keep count of, and returns excluded judges' work to the pool."""

from django.db import migrations

COUNT = """
UPDATE judging_judge j SET late = own.late, last_active = own.latest
FROM (SELECT judge_id, count(*) FILTER (WHERE state = 'late') AS late, max(updated) AS latest
      FROM judging_assignment WHERE state IN ('done', 'skipped', 'late') GROUP BY 1) own,
     judging_campaign c
WHERE own.judge_id = j.id AND c.id = j.campaign_id AND c.state <> 'imported'"""

EXPIRE = """
UPDATE judging_assignment a SET state = 'expired' FROM judging_judge j
WHERE j.id = a.judge_id AND j.excluded AND a.state = 'leased'"""

RETURN = """
UPDATE judging_item i SET returned = true, open = greatest(0, c.per_item - (
    SELECT count(*) FROM judging_assignment a JOIN judging_judge j ON j.id = a.judge_id
    WHERE a.item_id = i.id AND a.kind = 'first' AND a.state IN ('leased', 'done')
      AND NOT j.excluded))
FROM judging_campaign c
WHERE c.id = i.campaign_id AND c.state <> 'imported' AND i.id IN (
    SELECT item_id FROM judging_assignment a JOIN judging_judge j ON j.id = a.judge_id
    WHERE j.excluded)"""

SHARE = """
UPDATE judging_judge j SET share = done - checks + skipped + places / at_work
FROM (SELECT campaign_id, sum(open) AS places FROM judging_item WHERE open > 0 GROUP BY 1) pool
JOIN (SELECT campaign_id, count(*) AS at_work FROM judging_judge
      WHERE active AND NOT excluded GROUP BY 1) judges USING (campaign_id)
WHERE pool.campaign_id = j.campaign_id"""


class Migration(migrations.Migration):
    dependencies = [("judging", "0004_shares")]

    operations = [migrations.RunSQL([COUNT, EXPIRE, RETURN, SHARE])]
