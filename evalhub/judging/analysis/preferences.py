"""The table of a pairwise criterion. A preference means something only beside its opponent."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from evalhub.judging.analysis.ratings import Contests, Counts
from evalhub.judging.analysis.tables import Estimate, RatingTable, sizes_of
from evalhub.judging.models import Item
from evalhub.systems.models import Submission
from scoring.arrays import Array, tally
from scoring.stats.means import item_means
from scoring.stats.preferences import WIN, League, leagues_of
from scoring.stats.resampling import intervals


class PreferenceTable(RatingTable):
    def _places(self) -> Iterator[Array]:
        yield from super()._places()
        yield self._ties(self.included)[2:]

    def _ties(self, judges: Sequence[int]) -> Array:
        """Versions with the same text tie unasked. The rows are both of them, the segment and
        its document.

        Where all have the same text there is no item to judge. Those count only as far into the
        pool as the judging has come, or an unfinished campaign would be mostly ties.
        """
        judged = {x for part in self.parts for x in part.item[part.counted(judges)].tolist()}
        ties: set[tuple[int, ...]] = set()
        for criterion in self.criteria:
            items = Item.objects.filter(criterion=criterion)
            reached = max(judged.intersection(items.values_list("pk", flat=True)), default=0)
            finished = (
                reached and not items.filter(pk__gt=reached, panels__1__isnull=False).exists()
            )
            rows = items.values_list("pk", "number", "document_number", "panels")
            for pk, number, document, panels in rows.iterator():
                if pk in judged or (len(panels) == 1 and (pk < reached or finished)):
                    pairs = (pair for panel in panels for pair in combinations(panel, 2))
                    ties.update((*pair, number, document) for pair in pairs)
        return np.array(sorted(ties), np.int64).reshape(-1, 4).T

    def _contests_by(self, judges: Sequence[int]) -> Contests:
        """One for each pair and segment, with the lower id first, and its judgments averaged."""
        first, second, number, _ = self._ties(judges)
        parts = [part.contests(part.counted(judges)) for part in self.parts]
        parts.append(Contests(first, second, number, np.full(len(number), WIN / 2)))
        first, second, number, points = map(np.concatenate, zip(*parts, strict=True))
        versions = np.union1d(first, second)
        lower, higher = np.searchsorted(versions, np.sort([first, second], axis=0))
        shape = len(versions), len(versions), self.corpus.segment_count + 1
        keys = np.ravel_multi_index((lower, higher, number), shape)
        points = np.where(first < second, points, WIN - points)
        keys, (sums, counts) = tally([(keys, points, 1)], 2)
        lower, higher, number = np.unravel_index(keys, shape)
        return Contests(versions[lower], versions[higher], number, sums / counts)

    @cached_property
    def _contests(self) -> Contests:
        return self._contests_by(self.included)

    @cached_property
    def _leagues(self) -> list["_Fitted"]:
        pairs = np.unique(np.column_stack(self._contests[:2]), axis=0)
        return [_Fitted(self, members, self._contests) for members in leagues_of(pairs)]

    def _league_of(self, submission: Submission) -> "_Fitted":
        return next(one for one in self._leagues if submission.pk in one.members)

    def _counts(self, judges: Sequence[int]) -> Iterator[Counts]:
        """Points are raised against a strong opponent, and lowered against a weak one."""
        contests = self._contests if judges == self.included else self._contests_by(judges)
        for league in self._leagues:
            first, second, number, points = league.share_of(contests)
            for own, other, won in ((first, second, points), (second, first, WIN - points)):
                values = won + league.handicaps[own, other]
                no_z = np.full(len(values), np.nan)
                yield Counts(np.array(league.members)[own], number, values, no_z)

    @cached_property
    def sizes(self) -> dict[int, int]:
        """A version that has only tied unasked has none."""
        unasked = {member: 0 for league in self._leagues for member in league.members}
        return unasked | sizes_of(super()._counts(self.included))

    def leagues(self, submissions: Sequence[Submission]) -> list[list[Submission]]:
        return [[x for x in submissions if x.pk in league.members] for league in self._leagues]

    def clusters(self, league: Sequence[Submission]) -> list[int]:
        fitted = self._league_of(league[0])
        found = dict(zip(fitted.members, fitted.model.clusters(fitted.units), strict=True))
        return [found[one.pk] for one in league]

    def estimate(self, submission: Submission) -> Estimate:
        return self._league_of(submission).estimates[submission.pk]

    def side_by_side(self, old: Submission, new: Submission) -> tuple[Array, Array]:
        """Only where they met head to head."""
        first, second, number, points = self._contests
        met = (first == min(old.pk, new.pk)) & (second == max(old.pk, new.pk))
        of_old = points[met] if old.pk < new.pk else WIN - points[met]
        at = np.searchsorted(self.numbers, number[met])
        size = len(self.numbers)
        return item_means([(at, of_old)], size), item_means([(at, WIN - of_old)], size)


class _Fitted:
    """One league's model. Its `members` are submissions' ids, in ascending order."""

    def __init__(self, table: RatingTable, members: list[int], contests: Contests) -> None:
        self.members = members
        first, second, number, points = self.share_of(contests)
        pairs, pair_of = np.unique(np.column_stack([first, second]), axis=0, return_inverse=True)
        unit_of = table.units.indices[np.searchsorted(table.numbers, number)]
        units = np.zeros((table.units.count, len(pairs), 2))
        np.add.at(units, (unit_of, pair_of), np.column_stack([points, np.ones(len(points))]))
        self.units = units[units.any(axis=(1, 2))].reshape(-1, 2 * len(pairs))
        self.model = League(pairs)
        totals = self.units.sum(axis=0)
        self.scores = self.model.scores(totals)
        self.handicaps = self.scores[:, None] - self.model.expected(totals)

    def share_of(self, contests: Contests) -> Contests:
        """Its own contests, with the members numbered from 0."""
        own = np.isin(contests.first, self.members)
        first, second = np.searchsorted(self.members, [contests.first[own], contests.second[own]])
        return Contests(first, second, contests.number[own], contests.points[own])

    @cached_property
    def estimates(self) -> dict[int, Estimate]:
        spans = intervals(self.model.scores, self.units)
        return {
            member: Estimate(score, *(span or (None, None)))
            for member, score, span in zip(self.members, self.scores.tolist(), spans, strict=True)
        }
