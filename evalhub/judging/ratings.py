"""One criterion's judgments as arrays."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalhub.judging.models import Assignment, Criterion, Item
from scoring.arrays import Array
from scoring.stats.agreement import dense, z_scores

TIE = 50


class Ratings:
    """A row for each score given: an item with several panels gives several."""

    def __init__(self, criteria: Sequence[Criterion], excluded_judges: Sequence[int]) -> None:
        self.protocol = criteria[0].protocol
        fields = ("pk", "number", "document_number", "panels")
        self.items = {
            pk: rest
            for pk, *rest in Item.objects.filter(criterion__in=criteria).values_list(*fields)
        }
        done = Assignment.objects.filter(item__criterion__in=criteria, state=Assignment.State.DONE)
        given = done.order_by("pk").values_list("item", "judge", "kind", "scores", "seconds")
        kinds = Assignment.Kind.values
        rows = [
            (item, panel, judge, kinds.index(kind), score, np.nan if seconds is None else seconds)
            for item, judge, kind, scores, seconds in given
            for panel, score in enumerate(scores)
        ]
        table = np.array(rows, float).reshape(-1, 6).T
        self.item, self.panel, self.judge, kind = table[:4].astype(np.int64)
        self.value, self.seconds = table[4:]
        self.first, self.repeat, self.control = (kind == index for index in range(len(kinds)))
        self.included = ~np.isin(self.judge, excluded_judges)
        self.text = dense(self.item * 1000 + self.panel)
        self.spans = (
            done.exclude(spans=[]).exclude(kind="control").exclude(judge__in=excluded_judges)
        )

    @cached_property
    def counted(self) -> Array:
        return np.asarray(self.included & ~self.control)

    @cached_property
    def comparable(self) -> Array:
        """Rows for agreement. A preference's second score only mirrors its first."""
        return np.asarray(self.first & ((self.panel == 0) | (self.protocol.widget != "pair")))

    def by_version(self, rows: Array) -> Array:
        """Columns of submission, segment, document, score, z and weight, for each version that
        one of the rows counts for."""
        z = np.zeros(len(self.value))
        z[self.counted] = z_scores(self.judge[self.counted], self.value[self.counted])
        pair, judged = (
            self.protocol.widget == "pair",
            Counter(self.item[rows & (self.panel == 0)].tolist()),
        )
        found: list[tuple[Any, ...]] = []
        columns = (x[rows].tolist() for x in (self.item, self.panel, self.value, z))
        for item, panel, value, standard in zip(*columns, strict=True):
            number, document, panels = self.items[item]
            # A preference is one over every version behind the other text.
            weight = len(panels[1 - panel]) / judged[item] if pair else 1
            found += [(one, number, document, value, standard, weight) for one in panels[panel]]
        return np.array(found + (self._ties(judged) if pair else []), float).reshape(-1, 6).T

    def _ties(self, judged: Counter[int]) -> list[tuple[Any, ...]]:
        """Versions with the same text tie without being asked about.

        Where all have the same text there is no item to judge. Those count only as far into the
        pool as the judging has come, or an unfinished campaign would be mostly ties.
        """
        reached = max(judged, default=0)
        waiting = any(pk > reached and len(rest[2]) > 1 for pk, rest in self.items.items())
        groups = {
            (number, document, tuple(panel))
            for pk, (number, document, panels) in self.items.items()
            if pk in judged or (len(panels) == 1 and judged and (pk < reached or not waiting))
            for panel in panels
        }
        return [
            (one, number, document, TIE, np.nan, len(panel) - 1)
            for number, document, panel in groups
            for one in panel
            if len(panel) > 1
        ]
