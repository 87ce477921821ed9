"""Takes one import of judgments back, and leaves what the other imports alone would have given."""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Count, Q, QuerySet
from django.db.models.expressions import RawSQL

from evalhub.core.bulk import InArray
from evalhub.core.deleting import Deletion, Rows, cascade_from
from evalhub.judging import counts
from evalhub.judging.imported.intake import PLAIN_CAMPAIGN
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
    state = coalesce(history -> -1 ->> 'state', 'done'),
    imports = history -> -1 -> 'imports', history = history - (-1)
WHERE judge_id = ANY(%(judges)s) AND imports = '[]'"""
_FORGET_TIES = """
UPDATE judging_item SET content = jsonb_set(content, '{imports}', (content -> 'imports') - %(own)s)
WHERE criterion_id = ANY(%(criteria)s) AND content -> 'imports' ? %(own)s"""


class ImportRemoval(Deletion):
    """An export of several campaigns is one import, so it looks at all that were imported."""

    def rows(self, lock: bool) -> Rows:
        emptied, staying = self._campaigns(lock)
        going = cascade_from(Campaign.objects.filter(pk__in=emptied), lock)
        going[Campaign] = going[Campaign].exclude(name=PLAIN_CAMPAIGN)  # nobody made that one
        for model, rows in self._rows_in(staying).items():
            going[model] = going[model] | rows if model in going else rows
        return going

    def effects(self, going: Rows) -> Iterator[str]:
        own = _judgments(self._imported()).filter(self._is_own())
        if count := own.exclude(self._has_no_other_source()).count():
            yield f"Judgments that it revised go back to their earlier scores: {count:,}."

    def delete(self) -> None:
        emptied, staying = self._campaigns(lock=False)
        for rows in self._rows_in(staying).values():
            rows.delete()
        judges = Judge.objects.filter(campaign__in=staying)
        criteria = Criterion.objects.filter(campaign__in=staying)
        values: dict[str, Any] = {
            "own": str(self.row.pk),
            "judges": list(_ids(judges, "pk")),
            "criteria": list(_ids(criteria, "pk")),
        }
        with connection.cursor() as cursor:
            for statement in (_FORGET, _RESTORE, _FORGET_TIES):
                cursor.execute(statement, values)
        counts.recount(judges)
        for criterion in criteria.annotate(left=Count("items")):
            criteria.filter(pk=criterion.pk).update(item_count=criterion.left)
        for campaign in Campaign.objects.filter(pk__in=staying):
            layouts = campaign.items.values_list("panels", flat=True).distinct()
            judged = {version for panels in layouts for panel in panels for version in panel}
            campaign.entrants.exclude(submission__in=judged).delete()
        super().delete()
        Campaign.objects.filter(pk__in=emptied).delete()

    def _imported(self) -> QuerySet[Campaign]:
        corpus = self.row.campaign.corpus_id
        return Campaign.objects.filter(corpus=corpus, state=Campaign.State.IMPORTED).order_by("pk")

    def _campaigns(self, lock: bool) -> tuple[list[int], list[int]]:
        """Those that it alone has filled, and the others."""
        emptied: list[int] = []
        staying: list[int] = []
        for campaign in self._imported().select_for_update() if lock else self._imported():
            others = campaign.imports.exclude(pk=self.row.pk)
            if others.exists() or self._kept([campaign.pk]).exists():
                staying.append(campaign.pk)
            else:
                emptied.append(campaign.pk)
        return emptied, staying

    def _rows_in(self, campaigns: list[int]) -> Rows:
        """What goes from campaigns that stay."""
        if not campaigns:
            return {}
        lost = _judgments(campaigns).filter(self._is_own() & self._has_no_other_source())
        kept = self._kept(campaigns)
        all_items = Item.objects.filter(campaign__in=campaigns)
        own_ties = all_items.filter(content__imports=[str(self.row.pk)])
        items = (_ids(lost, "item") | _ids(own_ties, "pk")) - _ids(kept, "item")
        criteria = _ids(all_items.exclude(InArray("id", items)), "criterion")
        return {
            Assignment: lost,
            Item: Item.objects.filter(InArray("id", items)),
            Judge: Judge.objects.filter(campaign__in=campaigns).exclude(pk__in=_ids(kept, "judge")),
            Criterion: Criterion.objects.filter(campaign__in=campaigns).exclude(pk__in=criteria),
        }

    def _kept(self, campaigns: list[int]) -> QuerySet[Assignment]:
        return _judgments(campaigns).exclude(self._is_own() & self._has_no_other_source())

    def _is_own(self) -> Q:
        """Whether no other import has given the present answer."""
        return Q(imports=[str(self.row.pk)])

    def _has_no_other_source(self) -> Q:
        return Q(RawSQL(_NO_OTHER_IN_HISTORY, [self.row.pk], BooleanField()))


def _judgments(campaigns: list[int] | QuerySet[Campaign]) -> QuerySet[Assignment]:
    judges = Judge.objects.filter(campaign__in=campaigns)
    return Assignment.objects.filter(judge__in=_ids(judges, "pk"))


def _ids(rows: QuerySet, field: str) -> set[int]:
    return set(rows.order_by().values_list(field, flat=True).distinct())
