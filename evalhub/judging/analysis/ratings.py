"""One criterion's judgments as arrays, some items at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from evalhub.core.bulk import InArray, number_columns
from evalhub.judging.counts import judgment_count
from evalhub.judging.models import Assignment, Criterion, Item
from scoring.arrays import Array, offsets_of
from scoring.stats.agreement import JudgeScales, Rated, dense

JUDGMENTS_A_PART = 50_000
_MOST_PANELS = 100
_KIND = "array_position(ARRAY['first', 'repeat', 'control'], kind::text)"
_COLUMNS = ["id", "item_id", "panel - 1", "judge_id", _KIND, "(spans <> '[]')::int", "score"]
_COLUMNS += ["coalesce(seconds, 'NaN')"]


class Counts(NamedTuple):
    """An entry for each version that a score counts for."""

    submission: Array
    number: Array
    value: Array
    z: Array


class Contests(NamedTuple):
    """An entry for each pair of versions that a preference counts for."""

    first: Array
    second: Array
    number: Array
    points: Array
    """The first one's."""


class RatingBatch:
    """A row for each score given: an item with several panels gives several."""

    def __init__(self, criterion: Criterion, items: list[int]) -> None:
        self.of_pairs = criterion.protocol.widget == "pair"
        # A join with items that are newer than the planner's statistics can be quadratic.
        done = Assignment.objects.filter(InArray("item", items), state=Assignment.State.DONE)
        table = number_columns(
            done.values("id", "item_id", "judge_id", "kind", "scores", "seconds", "spans"),
            _COLUMNS,
            ", jsonb_array_elements(scores) WITH ORDINALITY AS each (score, panel)",
        )
        self.id, self.item, self.panel, self.judge, kind = table[:5].astype(np.int64)
        self.marked = table[5] > 0
        self.value, self.seconds = table[6:].copy()
        self.first, self.repeat, self.control = (kind == index for index in (1, 2, 3))
        self.text = dense(self.item * _MOST_PANELS + self.panel)
        self.versions = _versions_behind(
            Item.objects.filter(InArray("id", np.unique(self.item).tolist()))
        )

    @property
    def comparable(self) -> Array:
        """Rows for agreement. A preference's second score only mirrors its first."""
        return np.asarray(self.first & ((self.panel == 0) | (not self.of_pairs)))

    def rated(self, rows: Array) -> Rated:
        return Rated(self.text[rows], self.judge[rows], self.value[rows])

    def counted(self, judges: Sequence[int]) -> Array:
        return np.asarray(np.isin(self.judge, judges) & ~self.control)

    def places(self, rows: Array) -> Array:
        """The segments that the rows are about, above their documents."""
        at = np.searchsorted(self.versions[0], self.item[rows] * _MOST_PANELS)
        return np.asarray(self.versions[2:4, np.unique(at)])

    def _behind(self, rows: Array) -> tuple[Array, Array]:
        """For each version behind one of the rows: which of them, and its place in `versions`."""
        return self._behind_panels(self.item[rows] * _MOST_PANELS + self.panel[rows])

    def _behind_panels(self, keys: Array) -> tuple[Array, Array]:
        starts, ends = (np.searchsorted(self.versions[0], keys, side) for side in ("left", "right"))
        owners = np.repeat(np.arange(len(keys)), ends - starts)
        return owners, np.arange(len(owners)) + (starts - offsets_of(ends - starts)[:-1])[owners]

    def spans(self, rows: Array) -> Iterator[tuple[int, list[dict[str, Any]]]]:
        """The errors that the rows mark, for each submission that they count for."""
        if (rows := rows & self.marked).any():
            owners, at = self._behind(rows)
            ids = self.id[rows]
            stored = Assignment.objects.filter(InArray("id", ids.tolist()))
            marked = map(dict(stored.values_list("id", "spans")).__getitem__, ids[owners].tolist())
            yield from zip(self.versions[1, at].tolist(), marked, strict=True)

    def by_version(self, rows: Array, scales: JudgeScales) -> Counts:
        owners, at = self._behind(rows)
        rated = self.rated(rows)
        submissions, numbers = self.versions[1:3, at]
        return Counts(submissions, numbers, rated.values[owners], scales.z_scores(rated)[owners])

    def contests(self, rows: Array) -> Contests:
        """A preference sets every version behind one text against every one behind the other."""
        rows = rows & (self.panel == 0)
        owners, firsts = self._behind(rows)
        entries, seconds = self._behind_panels(self.item[rows][owners] * _MOST_PANELS + 1)
        first, number = self.versions[1:3, firsts[entries]]
        return Contests(first, self.versions[1, seconds], number, self.value[rows][owners[entries]])


def _versions_behind(items: QuerySet[Item]) -> Array:
    """For each version behind each panel: the panel's key, the submission, its segment and
    document."""
    return number_columns(
        items.values("id", "number", "document_number", "panels"),
        [f"id * {_MOST_PANELS} + panel - 1", "version", "number", "document_number"],
        ", jsonb_array_elements(panels) WITH ORDINALITY AS each (versions, panel)"
        ", jsonb_array_elements(versions) AS version",
    ).astype(np.int64)


def ratings_of(criteria: Sequence[Criterion]) -> Iterator[RatingBatch]:
    for criterion in criteria:
        ids = number_columns(criterion.items.values("id"), ["id"])[0].astype(np.int64)
        campaign = criterion.campaign
        each = max(campaign.per_item, judgment_count(campaign) // max(len(ids), 1))
        step = max(1, JUDGMENTS_A_PART // each)
        for start in range(0, len(ids), step):
            if len((part := RatingBatch(criterion, ids[start : start + step].tolist())).value):
                yield part
