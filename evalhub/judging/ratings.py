"""One criterion's judgments as arrays, some items at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from evalhub.corpora.columns import Among, number_columns
from evalhub.judging.counts import judgment_count
from evalhub.judging.models import Assignment, Criterion, Item
from scoring.arrays import Array, offsets_of
from scoring.stats.agreement import JudgeScales, Rated, dense

TIE = 50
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
    """NaN for a tie that nobody was asked about."""
    weight: Array


class Ratings:
    """A row for each score given: an item with several panels gives several."""

    def __init__(self, criterion: Criterion, items: list[int]) -> None:
        self.of_pairs = criterion.protocol.widget == "pair"
        # A join with items that are newer than the planner's statistics can be quadratic.
        done = Assignment.objects.filter(Among("item", items), state=Assignment.State.DONE)
        table = number_columns(
            done.values("id", "item_id", "judge_id", "kind", "scores", "seconds", "spans"),
            _COLUMNS,
            ", jsonb_array_elements(scores) WITH ORDINALITY AS each (score, panel)",
        )
        self.id, self.item, self.panel, self.judge, kind = table[:5].astype(np.int64)
        self.marked, (self.value, self.seconds) = table[5] > 0, table[6:].copy()
        self.first, self.repeat, self.control = (kind == index for index in (1, 2, 3))
        self.text = dense(self.item * _MOST_PANELS + self.panel)
        self.versions = _versions_behind(
            Item.objects.filter(Among("id", np.unique(self.item).tolist()))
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
        keys = self.item[rows] * _MOST_PANELS + self.panel[rows]
        starts, ends = (np.searchsorted(self.versions[0], keys, side) for side in ("left", "right"))
        owners = np.repeat(np.arange(len(keys)), ends - starts)
        return owners, np.arange(len(owners)) + (starts - offsets_of(ends - starts)[:-1])[owners]

    def spans(self, rows: Array) -> Iterator[tuple[int, list[dict[str, Any]]]]:
        """The errors that the rows mark, for each submission that they count for."""
        if (rows := rows & self.marked).any():
            (owners, at), ids = self._behind(rows), self.id[rows]
            stored = Assignment.objects.filter(Among("id", ids.tolist()))
            marked = map(dict(stored.values_list("id", "spans")).__getitem__, ids[owners].tolist())
            yield from zip(self.versions[1, at].tolist(), marked, strict=True)

    def by_version(self, rows: Array, scales: JudgeScales) -> Counts:
        owners, at = self._behind(rows)
        rated, weights = self.rated(rows), np.ones(len(owners))
        if self.of_pairs:  # a preference is one over every version behind the other text
            weights = self.versions[4, at] / np.bincount(rated.items)[rated.items[owners]]
        submissions, numbers = self.versions[1:3, at]
        return Counts(
            submissions, numbers, rated.values[owners], scales.z_scores(rated)[owners], weights
        )


def _versions_behind(items: QuerySet[Item]) -> Array:
    """For each version behind each panel: the panel's key, the submission, its segment and
    document, and how many versions are behind the other panel of a pair."""
    others = "coalesce(jsonb_array_length(panels -> (2 - panel)::int), 0)"
    return number_columns(
        items.values("id", "number", "document_number", "panels"),
        [f"id * {_MOST_PANELS} + panel - 1", "version", "number", "document_number", others],
        ", jsonb_array_elements(panels) WITH ORDINALITY AS each (versions, panel)"
        ", jsonb_array_elements(versions) AS version",
    ).astype(np.int64)


def ratings_of(criteria: Sequence[Criterion]) -> Iterator[Ratings]:
    for criterion in criteria:
        ids = number_columns(criterion.items.values("id"), ["id"])[0].astype(np.int64)
        campaign = criterion.campaign
        each = max(campaign.per_item, judgment_count(campaign) // max(len(ids), 1))
        step = max(1, JUDGMENTS_A_PART // each)
        for start in range(0, len(ids), step):
            if len((part := Ratings(criterion, ids[start : start + step].tolist())).value):
                yield part


def ties(criteria: Sequence[Criterion], judged: set[int]) -> tuple[Counts, Array]:
    """Versions with the same text tie without being asked about. With their `places`.

    Where all have the same text there is no item to judge. Those count only as far into the
    pool as the judging of the items in `judged` has come, or an unfinished campaign would be
    mostly ties.
    """
    items, reached = Item.objects.filter(criterion__in=criteria), max(judged, default=0)
    waiting = items.filter(pk__gt=reached, panels__1__isnull=False).exists()
    rows = items.values_list("pk", "number", "document_number", "panels")
    groups = {
        (number, document, tuple(panel))
        for pk, number, document, panels in rows.iterator()
        if pk in judged or (len(panels) == 1 and judged and (pk < reached or not waiting))
        for panel in panels
        if len(panel) > 1
    }
    found = [(one, *place, len(panel) - 1) for *place, panel in groups for one in panel]
    table = np.array(found, np.int64).reshape(-1, 4).T
    values, z = (np.full(len(found), value) for value in (TIE, np.nan))
    return Counts(table[0], table[1], values, z, table[3]), table[1:3]
