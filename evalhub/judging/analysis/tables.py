"""Each version's mean score for each judged segment or document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalhub.core.bulk import in_batches
from evalhub.corpora.columns import at_numbers
from evalhub.corpora.models import Corpus
from evalhub.formats.spool import Spool
from evalhub.judging.analysis.ratings import Counts, ratings_of
from evalhub.judging.models import Criterion, Judge
from evalhub.systems.models import Submission
from scoring import rank_clusters
from scoring.arrays import Array, tally
from scoring.stats.agreement import JudgeScales
from scoring.stats.means import Mean, item_means
from scoring.stats.resampling import interval
from scoring.stats.units import Units, units_of


class Estimate(NamedTuple):
    mean: float
    low: float | None
    high: float | None


class RatingTable:
    """It holds a few numbers for each judged segment. The judgments themselves are spooled."""

    def __init__(self, corpus: Corpus, criteria: Sequence[Criterion], judges: list[Judge]) -> None:
        self.corpus = corpus
        self.criteria = criteria
        self.judges = judges
        first = criteria[0]
        self.name = first.name
        self.protocol = first.protocol
        self.share = first.share
        self.mean = Mean(self.protocol.higher_is_better)
        self.parts = Spool(ratings_of(criteria))
        self.included = [judge.pk for judge in judges if not judge.excluded]
        self.scales = JudgeScales(Spool(x.rated(x.counted(self.included)) for x in self.parts))
        self.simulated = any(one.simulated and one.pk in self.scales.judges for one in judges)
        owners = np.zeros(corpus.segment_count + 1, np.int32)
        for numbers, documents in self._places():
            owners[numbers] = documents
        self.numbers = np.flatnonzero(owners)
        self.documents = owners[self.numbers]
        self.units = self.units_of(slice(None))

    def _places(self) -> Iterator[Array]:
        """The segments that are counted, above their documents."""
        return (part.places(part.counted(self.included)) for part in self.parts)

    def _counts(self, judges: Sequence[int]) -> Iterator[Counts]:
        return (part.by_version(part.counted(judges), self.scales) for part in self.parts)

    @cached_property
    def counts(self) -> Spool[Counts]:
        return Spool(self._counts(self.included))

    @cached_property
    def sizes(self) -> dict[int, int]:
        """How many scores each submission has."""
        return sizes_of(self.counts)

    def units_of(self, chosen: Array | slice) -> Units:
        """For some of `numbers`. Where whole documents are judged, each of those is one."""
        by_document = self.corpus.documents_marked and not self.protocol.whole_documents
        return units_of(self.numbers[chosen], self.documents[chosen], by_document)

    def leagues(self, submissions: Sequence[Submission]) -> list[list[Submission]]:
        """Those that were judged, in sets whose scores can be compared, the largest first."""
        return [[one for one in submissions if self.covers(one)]]

    def clusters(self, league: Sequence[Submission]) -> list[int]:
        return rank_clusters(self.mean, [self.summed(self.means(one)) for one in league])

    def estimate(self, submission: Submission) -> Estimate:
        return self.estimate_of(self.summed(self.means(submission)))

    def estimate_of(self, sums: Array) -> Estimate:
        """From statistics that are summed by unit."""
        low, high = interval(self.mean, sums[sums[:, 1] > 0]) or (None, None)
        return Estimate(float(self.mean.score(sums.sum(axis=0))), low, high)

    def side_by_side(self, old: Submission, new: Submission) -> tuple[Array, Array]:
        """Their `means`, only where they can be compared."""
        before = self.means(old)
        after = self.means(new)
        both = before[:, 1:] * after[:, 1:]
        return before * both, after * both

    def covers(self, submission: Submission) -> bool:
        return submission.pk in self.sizes

    def means(self, submission: Submission, of: str = "value", group: str = "") -> Array:
        """`Mean`'s statistics of the `value` or `z`, for each of `numbers`."""
        counts = self.groups[group] if group else self.counts
        return item_means(self._entries(counts, submission.pk, of), len(self.numbers))

    def _entries(self, counts: Iterable[Counts], submission: int, of: str) -> Iterator[tuple]:
        for part in counts:
            rows = np.flatnonzero(part.submission == submission)
            yield np.searchsorted(self.numbers, part.number[rows]), getattr(part, of)[rows]

    def summed(self, means: Array) -> Array:
        return self.units.totals(means, self.numbers)

    @cached_property
    def groups(self) -> dict[str, Spool[Counts]]:
        members: dict[str, list[int]] = {}
        for judge in self.judges:
            if judge.group and not judge.excluded:
                members.setdefault(judge.group, []).append(judge.pk)
        return {group: Spool(self._counts(ids)) for group, ids in sorted(members.items())}

    @cached_property
    def domains(self) -> Array:
        """For each of `numbers`, its place among the corpus's domains, or their number."""
        places = {name: place for place, name in enumerate(self.corpus.domains)}
        found = np.full(self.corpus.document_count + 1, len(places))
        for batch in in_batches(np.unique(self.documents).tolist() if places else []):
            stored = at_numbers(self.corpus.documents.exclude(domain=""), [n for _, n in batch])
            for number, domain in stored.values_list("number", "domain"):
                found[number] = places[domain]
        return np.asarray(found[self.documents])

    def errors(self) -> dict[int, Counter[str]]:
        """The kinds of the marked errors, by submission."""
        counts: dict[int, Counter[str]] = {}
        for part in self.parts:
            for submission, spans in part.spans(part.counted(self.included)):
                kinds = (span["category"] or span["severity"] for span in spans)
                counts.setdefault(submission, Counter()).update(kinds)
        return counts


def sizes_of(counts: Iterable[Counts]) -> dict[int, int]:
    found, (sizes,) = tally(((part.submission, 1) for part in counts), 1)
    return dict(zip(found.tolist(), sizes.astype(int).tolist(), strict=True))
