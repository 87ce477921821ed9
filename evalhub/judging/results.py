"""What the judges say, criterion by criterion, in the one shape that every interface presents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypedDict

import numpy as np
from django.core.cache import cache
from django.db.models import Count, Max, Q

from evalhub.corpora.columns import at_numbers
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.judging.models import Assignment, Campaign, Criterion, Judge
from evalhub.judging.quality import JudgeReport, judge_reports
from evalhub.judging.ratings import Ratings
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring import paired_randomisation, rank_clusters
from scoring.arrays import Array
from scoring.stats.agreement import krippendorff_alpha, weighted_kappa
from scoring.stats.means import Mean, item_means
from scoring.stats.resampling import interval
from scoring.stats.units import units_of

_WHOLE_CORPUS = Q(changed_only=False, selection="")


class Change(TypedDict):
    """Against the previous version, where both were judged, scaled to speak for the corpus."""

    previous: str
    old: float
    new: float
    delta: float
    low: float | None
    high: float | None
    percent: float | None
    p_value: float


class SystemResult(TypedDict):
    submission: int
    system: str
    version: str
    human: bool
    mean: float
    low: float | None
    high: float | None
    z: float | None
    z_low: float | None
    z_high: float | None
    n: int
    segments: int
    cluster: int
    change: Change | None
    domains: dict[str, float]
    groups: dict[str, float]
    errors: dict[str, int]


class CriterionResult(TypedDict):
    low: float
    high: float
    higher_is_better: bool
    simulated: bool
    share: float
    resampled: str
    alpha: dict[str, float | None]
    kappa: float | None
    systems: list[SystemResult]
    judges: list[JudgeReport]


class Judgments(TypedDict):
    corpus: str
    campaign: str | None
    criteria: dict[str, CriterionResult]
    notes: list[str]


def tables_of(corpus: Corpus, campaign: Campaign | None = None) -> dict[str, "Table"]:
    """By criterion, of one campaign, or of all that sampled the whole corpus."""
    campaigns = [campaign] if campaign else list(corpus.campaigns.filter(_WHOLE_CORPUS))
    by_name: dict[str, list[Criterion]] = {}
    for criterion in Criterion.objects.filter(campaign__in=campaigns):
        by_name.setdefault(criterion.name, []).append(criterion)
    judges = list(Judge.objects.filter(campaign__in=campaigns))
    tables = {name: Table(corpus, criteria, judges) for name, criteria in by_name.items()}
    return {name: table for name, table in tables.items() if len(table.ratings.value)}


def state_of(corpus: Corpus) -> str:
    """A fingerprint of all that the corpus's human results follow from."""
    judges = Judge.objects.filter(campaign__corpus=corpus)
    done = Assignment.objects.filter(judge__in=judges, state=Assignment.State.DONE)
    versions = submissions_of(corpus).values_list("pk", "version__system__is_human")
    return fingerprint(
        corpus.created.timestamp(),
        list(versions),
        list(judges.values_list("pk", "group", "excluded")),
        list(corpus.campaigns.values_list("pk")),
        done.aggregate(Count("pk"), Max("updated")),
    )


def _remembered(corpus: Corpus, question: object, compute: Callable[[], Any]) -> Any:
    return cache.get_or_set(fingerprint(question, state_of(corpus)), compute, None)


def judgments(corpus: Corpus, campaign: Campaign | None = None) -> Judgments:
    return _remembered(corpus, campaign and campaign.pk, lambda: _judgments(corpus, campaign))


def _judgments(corpus: Corpus, campaign: Campaign | None) -> Judgments:
    submissions = list(submissions_of(corpus))
    apart = [] if campaign else list(corpus.campaigns.exclude(_WHOLE_CORPUS))
    return {
        "corpus": corpus.name,
        "campaign": campaign.name if campaign else None,
        "criteria": {
            name: table.result(submissions) for name, table in tables_of(corpus, campaign).items()
        },
        "notes": [
            f"{one} judged only {one.selection or 'what changed'}, so its results stand apart."
            for one in apart
        ],
    }


def changes_between(
    corpus: Corpus, old: Submission, new: Submission
) -> list[tuple[str, Change, bool]]:
    """Each criterion's name and change, and whether higher is better."""
    return _remembered(corpus, (old.pk, new.pk), lambda: list(_changes_between(corpus, old, new)))


def _changes_between(
    corpus: Corpus, old: Submission, new: Submission
) -> Iterator[tuple[str, Change, bool]]:
    for campaign in [None, *corpus.campaigns.filter(changed_only=True)]:
        for name, table in tables_of(corpus, campaign).items():
            if change := table.change(old, table.means(old), table.means(new)):
                label = name + f" in {campaign}" * bool(campaign) + " (simulated)" * table.simulated
                yield label, change, table.mean.higher_is_better


class Table:
    """Each version's mean score for each judged segment or document."""

    def __init__(self, corpus: Corpus, criteria: Sequence[Criterion], judges: list[Judge]) -> None:
        self.judges, self.share = judges, criteria[0].share
        self.ratings = Ratings(criteria, [judge.pk for judge in judges if judge.excluded])
        counted = set(self.ratings.judge[self.ratings.counted].tolist())
        self.simulated = any(judge.simulated and judge.pk in counted for judge in judges)
        self.mean = Mean(self.ratings.protocol.higher_is_better)
        self.rows = self.ratings.by_version(self.ratings.counted)
        self.numbers, firsts = np.unique(self.rows[1].astype(np.int64), return_index=True)
        documents = self.rows[2][firsts].astype(np.int64)
        self.documents = documents
        self.units = units_of(self.numbers, documents, corpus.documents_marked)
        stored = at_numbers(corpus.documents.all(), np.unique(documents).tolist())
        domains = dict(stored.values_list("number", "domain"))
        self.domains = np.array([domains[number] for number in documents.tolist()], object)

    def covers(self, submission: Submission) -> bool:
        return bool((self.rows[0] == submission.pk).any())

    def means(self, submission: Submission) -> Array:
        """`Mean`'s statistics for each of `numbers`."""
        return self._means(self.rows, submission.pk)

    def _means(self, rows: Array, submission: int, column: int = 3) -> Array:
        mine = rows[:, rows[0] == submission]
        return item_means(
            np.searchsorted(self.numbers, mine[1]), mine[column], mine[5], len(self.numbers)
        )

    def _summed(self, means: Array) -> Array:
        return self.units.totals(means, self.numbers)

    def _estimate(self, means: Array) -> tuple[float, float | None, float | None]:
        sums = self._summed(means)
        low, high = interval(self.mean, sums[sums[:, 1] > 0]) or (None, None)
        return float(self.mean.score(sums.sum(axis=0))), low, high

    def result(self, submissions: list[Submission]) -> CriterionResult:
        ratings, protocol = self.ratings, self.ratings.protocol
        reports, rows = judge_reports(ratings, self.judges), ratings.comparable & ratings.included
        texts, values = ratings.text[rows], ratings.value[rows]
        return {
            "low": protocol.low,
            "high": protocol.high,
            "higher_is_better": protocol.higher_is_better,
            "simulated": self.simulated,
            "share": self.share,
            "resampled": "documents" if protocol.whole_documents else self.units.kind,
            "alpha": {
                level: krippendorff_alpha(texts, values, level)
                for level in ("interval", "ordinal", "nominal")
            },
            "kappa": weighted_kappa(texts, ratings.judge[rows], values),
            "systems": self._systems([one for one in submissions if self.covers(one)]),
            "judges": reports,
        }

    def _systems(self, submissions: list[Submission]) -> list[SystemResult]:
        means = {one.pk: self.means(one) for one in submissions}
        clusters = rank_clusters(self.mean, [self._summed(table) for table in means.values()])
        latest: dict[int, Submission] = {}
        groups, errors, found = self._by_group(), self._errors(), []
        for submission, cluster in zip(submissions, clusters, strict=True):
            entry = self._entry(submission, means[submission.pk], cluster)
            if before := latest.get(submission.version.system_id):
                entry["change"] = self.change(before, means[before.pk], means[submission.pk])
            entry["groups"] = self._averages(
                {g: self._means(r, submission.pk) for g, r in groups.items()}
            )
            entry["errors"] = dict(errors.get(submission.pk, Counter()).most_common())
            latest[submission.version.system_id] = submission
            found.append(entry)
        return sorted(found, key=lambda entry: entry["mean"], reverse=self.mean.higher_is_better)

    def _entry(self, submission: Submission, means: Array, cluster: int) -> SystemResult:
        mean, low, high = self._estimate(means)
        pair = self.ratings.protocol.widget == "pair"  # a preference has no scale to standardise
        z = (None,) * 3 if pair else self._estimate(self._means(self.rows, submission.pk, column=4))
        domains = {name: means[self.domains == name] for name in sorted(set(self.domains) - {""})}
        return {
            "submission": submission.pk,
            "system": submission.version.system.name,
            "version": submission.version.label,
            "human": submission.version.system.is_human,
            "mean": mean,
            "low": low,
            "high": high,
            "z": z[0],
            "z_low": z[1],
            "z_high": z[2],
            "n": int(((self.rows[0] == submission.pk) & ~np.isnan(self.rows[4])).sum()),
            "segments": int(means[:, 1].sum()),
            "cluster": cluster,
            "change": None,
            "domains": self._averages(domains),
            "groups": {},
            "errors": {},
        }

    def _averages(self, tables: dict[str, Array]) -> dict[str, float]:
        sums = {name: table.sum(axis=0) for name, table in tables.items()}
        return {name: float(self.mean.score(total)) for name, total in sums.items() if total[1]}

    def change(self, before: Submission, old: Array, new: Array) -> Change | None:
        both = old[:, 1:] * new[:, 1:]
        if not both.any():
            return None
        old, new = old * both, new * both
        # Segments that did not change differ by 0, so a sample of the changed ones is scaled down.
        delta, low, high = self._estimate(np.column_stack([(new - old)[:, 0] * self.share, both]))
        base = float(self.mean.score(old.sum(axis=0)))
        return {
            "previous": before.version.label,
            "old": base,
            "new": float(self.mean.score(new.sum(axis=0))),
            "delta": delta,
            "low": low,
            "high": high,
            "percent": 100 * delta / base if self.share == 1 and base > 0 else None,
            "p_value": paired_randomisation(self.mean, self._summed(old), self._summed(new)),
        }

    def _by_group(self) -> dict[str, Array]:
        members: dict[str, list[int]] = {}
        for judge in self.judges:
            members.setdefault(judge.group, []).append(judge.pk)
        ratings = self.ratings
        rows = {
            g: ratings.counted & np.isin(ratings.judge, ids)
            for g, ids in sorted(members.items())
            if g
        }
        found = {group: ratings.by_version(mine) for group, mine in rows.items()}
        return {group: table[:, np.isin(table[1], self.numbers)] for group, table in found.items()}

    def _errors(self) -> dict[int, Counter[str]]:
        counts: dict[int, Counter[str]] = {}
        for panels, spans in self.ratings.spans.values_list("item__panels", "spans").iterator():
            for submission in panels[0]:
                kinds = (span["category"] or span["severity"] for span in spans)
                counts.setdefault(submission, Counter()).update(kinds)
        return counts
