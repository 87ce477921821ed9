"""Each version's mean score for each judged segment or document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from django.db.models import Q

from evalhub.corpora.columns import at_numbers, in_batches
from evalhub.corpora.models import Corpus
from evalhub.formats.spool import Spool
from evalhub.judging.models import Campaign, Criterion, Judge
from evalhub.judging.ratings import Counts, ratings_of, ties
from evalhub.systems.models import Submission
from scoring.arrays import Array, tally
from scoring.stats.agreement import JudgeScales
from scoring.stats.means import Mean, item_means
from scoring.stats.units import units_of

WHOLE_CORPUS = Q(changed_only=False, selection="")


def tables_of(
    corpus: Corpus, campaign: Campaign | None = None, only: str = ""
) -> Iterator["Table"]:
    """For each judged criterion, of one campaign or of all that sampled the whole corpus."""
    campaigns = [campaign] if campaign else list(corpus.campaigns.filter(WHOLE_CORPUS))
    by_name: dict[str, list[Criterion]] = {}
    for criterion in Criterion.objects.filter(campaign__in=campaigns):
        by_name.setdefault(criterion.name, []).append(criterion)
    judges = list(Judge.objects.filter(campaign__in=campaigns))
    tables = (Table(corpus, same, judges) for name, same in by_name.items() if only in ("", name))
    return (table for table in tables if table.parts)


class Table:
    """It holds a few numbers for each judged segment. The judgments themselves are spooled."""

    def __init__(self, corpus: Corpus, criteria: Sequence[Criterion], judges: list[Judge]) -> None:
        self.corpus, self.criteria, self.judges = corpus, criteria, judges
        first = criteria[0]
        self.name, self.protocol, self.share = first.name, first.protocol, first.share
        self.mean, self.parts = Mean(self.protocol.higher_is_better), Spool(ratings_of(criteria))
        self.included = [judge.pk for judge in judges if not judge.excluded]
        self.scales = JudgeScales(Spool(x.rated(x.counted(self.included)) for x in self.parts))
        self.simulated = any(one.simulated and one.pk in self.scales.judges for one in judges)
        owners = np.zeros(corpus.segment_count + 1, np.int32)
        self.counts = Spool(self._counts(self.included, owners))
        self.numbers = np.flatnonzero(owners)
        self.documents = owners[self.numbers]
        self.units = units_of(self.numbers, self.documents, corpus.documents_marked)
        found, (sizes,) = tally(((x.submission, ~np.isnan(x.z)) for x in self.counts), 1)
        self.sizes = dict(zip(found.tolist(), sizes.astype(int).tolist(), strict=True))
        """How many scores each submission has."""

    def _counts(self, judges: Sequence[int], owners: Array | None = None) -> Iterator[Counts]:
        """`owners` is given the document of each segment that is counted."""
        judged: set[int] = set()
        for part in self.parts:
            rows = part.counted(judges)
            judged.update(part.item[rows].tolist() if part.of_pairs else ())
            yield part.by_version(rows, self.scales)
            if owners is not None:
                np.put(owners, *part.places(rows))
        if judged:
            counts, places = ties(self.criteria, judged)
            yield counts
            if owners is not None:
                np.put(owners, *places)

    def covers(self, submission: Submission) -> bool:
        return submission.pk in self.sizes

    def means(self, submission: Submission, of: str = "value", group: str = "") -> Array:
        """`Mean`'s statistics of the `value` or `z`, for each of `numbers`."""
        counts = self.groups[group] if group else self.counts
        return item_means(self._entries(counts, submission.pk, of), len(self.numbers))

    def _entries(self, counts: Iterable[Counts], submission: int, of: str) -> Iterator[tuple]:
        for part in counts:
            rows = np.flatnonzero(part.submission == submission)
            at = np.searchsorted(self.numbers, part.number[rows]).clip(max=len(self.numbers) - 1)
            known = self.numbers[at] == part.number[rows]  # a group may have ties of its own
            yield at[known], getattr(part, of)[rows[known]], part.weight[rows[known]]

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
