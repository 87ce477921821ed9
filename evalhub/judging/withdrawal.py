"""Takes one import of judgments back, and leaves what the other imports alone would have given."""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Count, Q, QuerySet
from django.db.models.expressions import RawSQL

from evalhub.accounts.deleting import Deletion, Rows, cascade_from
from evalhub.accounts.edits import locked
from evalhub.corpora.columns import Among
from evalhub.judging import counts
from evalhub.judging.models import Assignment, Campaign, Criterion, Item, Judge

_NO_OTHER_IN_HISTORY = """NOT jsonb_path_exists(
    history, '$[*].imports[*] ? (@ != $own)', jsonb_build_object('own', %s::text))"""
_FORGET = """
UPDATE judging_assignment SET imports = imports - %(own)s, history = (
    SELECT coalesce(jsonb_agg(jsonb_set(earlier, '{imports}', others) ORDER BY place), '[]')
    FROM jsonb_array_elements(history) WITH ORDINALITY AS each (earlier, place),
         LATERAL (SELECT (earlier -> 'imports') - %(own)s AS others) remaining
    WHERE others <> '[]')
WHERE judge_id = ANY(%(judges)s) AND (imports ? %(own)s OR history <> '[]')"""
_RESTORE = """
UPDATE judging_assignment
SET scores = history -> -1 -> 'scores', spans = history -> -1 -> 'spans',
    comment = history -> -1 ->> 'comment', updated = (history -> -1 ->> 'at')::timestamptz,
    imports = history -> -1 -> 'imports', history = history - (-1)
WHERE judge_id = ANY(%(judges)s) AND imports = '[]'"""


class ImportRemoval(Deletion):
    def rows(self, lock: bool) -> Rows:
        campaign = locked(self.row.campaign) if lock else self.row.campaign
        if self._is_only_one():
            whole = cascade_from(Campaign.objects.filter(pk=campaign.pk), lock)
            return {model: rows for model, rows in whole.items() if model is not Campaign}
        lost = self._own_answers().filter(self._has_no_other_source())
        kept = self._judgments().exclude(self._is_own() & self._has_no_other_source())
        items = _ids(lost, "item") - _ids(kept, "item")
        kept_items = campaign.items.exclude(Among("id", items))
        return {
            Assignment: lost,
            Item: Item.objects.filter(Among("id", items)),
            Judge: campaign.judges.exclude(pk__in=_ids(kept, "judge")),
            Criterion: campaign.criteria.exclude(pk__in=_ids(kept_items, "criterion")),
        }

    def effects(self, going: Rows) -> Iterator[str]:
        if count := self._own_answers().exclude(self._has_no_other_source()).count():
            yield f"Judgments that it revised go back to their earlier scores: {count:,}."

    def delete(self) -> None:
        campaign = self.row.campaign
        if self._is_only_one():
            campaign.delete()
            return
        for rows in self.rows(lock=False).values():
            rows.delete()
        values: dict[str, Any] = {
            "own": str(self.row.pk),
            "judges": list(_ids(campaign.judges.all(), "pk")),
        }
        with connection.cursor() as cursor:
            cursor.execute(_FORGET, values)
            cursor.execute(_RESTORE, values)
        counts.recount(campaign.judges.all())
        for criterion in campaign.criteria.annotate(left=Count("items")):
            campaign.criteria.filter(pk=criterion.pk).update(item_count=criterion.left)
        campaign.entrants.exclude(
            submission__in=_ids(campaign.items.all(), "panels__0__0")
        ).delete()
        super().delete()

    def _is_only_one(self) -> bool:
        return not self.row.campaign.imports.exclude(pk=self.row.pk).exists()

    def _judgments(self) -> QuerySet[Assignment]:
        return Assignment.objects.filter(judge__in=_ids(self.row.campaign.judges.all(), "pk"))

    def _own_answers(self) -> QuerySet[Assignment]:
        """Those whose present answer no other import has given."""
        return self._judgments().filter(self._is_own())

    def _is_own(self) -> Q:
        return Q(imports=[str(self.row.pk)])

    def _has_no_other_source(self) -> Q:
        return Q(RawSQL(_NO_OTHER_IN_HISTORY, [self.row.pk], BooleanField()))


def _ids(rows: QuerySet, field: str) -> set[int]:
    return set(rows.order_by().values_list(field, flat=True).distinct())
