"""One criterion's judgments as arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalhub.corpora.columns import number_columns
from evalhub.judging.models import Assignment, Criterion, Item
from scoring.arrays import Array, offsets_of
from scoring.stats.agreement import dense, z_scores

TIE = 50
_MOST_PANELS = 100
_KIND = "array_position(ARRAY['first', 'repeat', 'control'], kind::text)"


class Ratings:
    """A row for each score given: an item with several panels gives several."""

    def __init__(self, criteria: Sequence[Criterion], excluded_judges: Sequence[int]) -> None:
        self.protocol, self.items = (
            criteria[0].protocol,
            Item.objects.filter(criterion__in=criteria),
        )
        done = Assignment.objects.filter(item__criterion__in=criteria, state=Assignment.State.DONE)
        table = number_columns(
            done.values("id", "item_id", "judge_id", "kind", "scores", "seconds"),
            ["id", "item_id", "panel - 1", "judge_id", _KIND, "score", "coalesce(seconds, 'NaN')"],
            ", jsonb_array_elements(scores) WITH ORDINALITY AS each (score, panel)",
        )
        self.item, self.panel, self.judge, kind = table[1:5].astype(np.int64)
        self.value, self.seconds = table[5:].copy()
        self.first, self.repeat, self.control = (kind == index for index in (1, 2, 3))
        self.included = ~np.isin(self.judge, excluded_judges)
        self.text = dense(self.item * _MOST_PANELS + self.panel)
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

    @cached_property
    def _versions(self) -> Array:
        """For each version behind each panel: the panel's key, the submission, its segment and
        document, and how many versions are behind the other panel of a pair."""
        others = "coalesce(jsonb_array_length(panels -> (2 - panel)::int), 0)"
        return number_columns(
            self.items.values("id", "number", "document_number", "panels"),
            [f"id * {_MOST_PANELS} + panel - 1", "version", "number", "document_number", others],
            ", jsonb_array_elements(panels) WITH ORDINALITY AS each (versions, panel)"
            ", jsonb_array_elements(versions) AS version",
        )

    @cached_property
    def _z(self) -> Array:
        z = np.zeros(len(self.value))
        z[self.counted] = z_scores(self.judge[self.counted], self.value[self.counted])
        return z

    def by_version(self, rows: Array) -> Array:
        """Columns of submission, segment, document, score, z and weight, for each version that
        one of the rows counts for."""
        keys = self.item[rows] * _MOST_PANELS + self.panel[rows]
        starts, ends = (
            np.searchsorted(self._versions[0], keys, side) for side in ("left", "right")
        )
        owners = np.repeat(np.flatnonzero(rows), ends - starts)
        places = np.arange(len(owners)) + np.repeat(
            starts - offsets_of(ends - starts)[:-1], ends - starts
        )
        found = np.empty((6, len(owners)))
        found[:3], found[3], found[4], found[5] = (
            self._versions[1:4, places],
            self.value[owners],
            self._z[owners],
            1,
        )
        if self.protocol.widget != "pair":
            return found
        # A preference is one over every version behind the other text.
        judged, counts = np.unique(self.item[rows & (self.panel == 0)], return_counts=True)
        found[5] = self._versions[4, places] / counts[np.searchsorted(judged, self.item[owners])]
        return np.hstack([found, np.reshape(self._ties(set(judged.tolist())), (-1, 6)).T])

    def _ties(self, judged: set[int]) -> list[tuple[Any, ...]]:
        """Versions with the same text tie without being asked about.

        Where all have the same text there is no item to judge. Those count only as far into the
        pool as the judging has come, or an unfinished campaign would be mostly ties.
        """
        items = list(self.items.values_list("pk", "number", "document_number", "panels"))
        reached = max(judged, default=0)
        waiting = any(pk > reached and len(panels) > 1 for pk, _, _, panels in items)
        groups = {
            (number, document, tuple(panel))
            for pk, number, document, panels in items
            if pk in judged or (len(panels) == 1 and judged and (pk < reached or not waiting))
            for panel in panels
        }
        return [
            (one, number, document, TIE, np.nan, len(panel) - 1)
            for number, document, panel in groups
            for one in panel
            if len(panel) > 1
        ]
