"""What the judges say, criterion by criterion, in the one shape that every interface presents."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from evalhub.corpora.findings import Question
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.formats.spool import Spool
from evalhub.judging.models import Campaign, Judge
from evalhub.judging.quality import JudgeReport, judge_reports
from evalhub.judging.tables import WHOLE_CORPUS, Table, tables_of
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring import paired_randomisation, rank_clusters
from scoring.arrays import Array, sum_by
from scoring.stats.agreement import krippendorff_alpha, weighted_kappa
from scoring.stats.resampling import interval

SLOW_ABOVE = 100_000
"""Judgments. A page does not wait for the results of more."""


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


class State(NamedTuple):
    inputs: str
    """A fingerprint of all that the corpus's human results follow from."""
    is_slow: bool


def state_of(corpus: Corpus) -> State:
    judges = Judge.objects.filter(campaign__corpus=corpus)
    work = list(judges.values_list("done", "revision", "pk", "name", "group", "excluded"))
    versions = [(x.pk, str(x.version), x.version.system.is_human) for x in submissions_of(corpus)]
    campaigns = list(corpus.campaigns.values_list("pk", "name"))
    inputs = fingerprint(corpus.name, versions, work, campaigns)
    return State(inputs, sum(done for done, *_ in work) > SLOW_ABOVE)


def question(corpus: Corpus, campaign: Campaign | None = None) -> Question[Judgments]:
    about, title = (
        {"campaign": campaign and campaign.pk},
        f"Sum up the judgments of {campaign or corpus}",
    )
    return Question(
        corpus, "judgments", about, title, *state_of(corpus), lambda: _judgments(corpus, campaign)
    )


def judgments(corpus: Corpus, campaign: Campaign | None = None) -> Judgments:
    return question(corpus, campaign).answer()


def _judgments(corpus: Corpus, campaign: Campaign | None) -> Judgments:
    submissions = list(submissions_of(corpus))
    apart = [] if campaign else list(corpus.campaigns.exclude(WHOLE_CORPUS))
    return {
        "corpus": corpus.name,
        "campaign": campaign.name if campaign else None,
        "criteria": {one.name: _result(one, submissions) for one in tables_of(corpus, campaign)},
        "notes": [
            f"{one} judged only {one.selection or 'what changed'}, so its results stand apart."
            for one in apart
        ],
    }


def changes_between(
    corpus: Corpus, old: Submission, new: Submission
) -> Iterator[tuple[str, Change, bool]]:
    """Each criterion's name and change, and whether higher is better."""
    if not all(corpus.campaigns.filter(entrants__submission=x).exists() for x in (old, new)):
        return
    for campaign in [None, *corpus.campaigns.filter(changed_only=True)]:
        for table in tables_of(corpus, campaign):
            if change := _change(table, old, new):
                where, simulated = (
                    f" in {campaign}" * bool(campaign),
                    " (simulated)" * table.simulated,
                )
                yield table.name + where + simulated, change, table.mean.higher_is_better


def _result(table: Table, submissions: list[Submission]) -> CriterionResult:
    protocol = table.protocol
    rated = Spool(x.rated(x.comparable & x.counted(table.included)) for x in table.parts)
    return {
        "low": protocol.low,
        "high": protocol.high,
        "higher_is_better": protocol.higher_is_better,
        "simulated": table.simulated,
        "share": table.share,
        "resampled": "documents" if protocol.whole_documents else table.units.kind,
        "alpha": krippendorff_alpha(rated),
        "kappa": weighted_kappa(rated),
        "systems": _systems(table, [one for one in submissions if table.covers(one)]),
        "judges": judge_reports(table),
    }


def _systems(table: Table, submissions: list[Submission]) -> list[SystemResult]:
    clusters = rank_clusters(table.mean, [table.summed(table.means(one)) for one in submissions])
    latest: dict[int, Submission] = {}
    errors, found = table.errors(), []
    for submission, cluster in zip(submissions, clusters, strict=True):
        entry = _entry(table, submission, cluster, errors.get(submission.pk, Counter()))
        if before := latest.get(submission.version.system_id):
            entry["change"] = _change(table, before, submission)
        latest[submission.version.system_id] = submission
        found.append(entry)
    return sorted(found, key=lambda entry: entry["mean"], reverse=table.mean.higher_is_better)


def _entry(
    table: Table, submission: Submission, cluster: int, errors: Counter[str]
) -> SystemResult:
    means, domains = table.means(submission), table.corpus.domains
    mean, low, high = _estimate(table, means)
    pair = table.protocol.widget == "pair"  # a preference has no scale to standardise
    z = (None,) * 3 if pair else _estimate(table, table.means(submission, "z"))
    by_domain = sum_by(table.domains, means, len(domains))
    by_group = {name: table.means(submission, group=name).sum(axis=0) for name in table.groups}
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
        "n": table.sizes[submission.pk],
        "segments": int(means[:, 1].sum()),
        "cluster": cluster,
        "change": None,
        "domains": _averages(table, dict(zip(domains, by_domain, strict=False))),
        "groups": _averages(table, by_group),
        "errors": dict(errors.most_common()),
    }


def _estimate(table: Table, means: Array) -> tuple[float, float | None, float | None]:
    sums = table.summed(means)
    low, high = interval(table.mean, sums[sums[:, 1] > 0]) or (None, None)
    return float(table.mean.score(sums.sum(axis=0))), low, high


def _averages(table: Table, sums: dict[str, Array]) -> dict[str, float]:
    return {name: float(table.mean.score(total)) for name, total in sums.items() if total[1]}


def _change(table: Table, before: Submission, after: Submission) -> Change | None:
    old, new = table.means(before), table.means(after)
    both = old[:, 1:] * new[:, 1:]
    if not both.any():
        return None
    old, new = old * both, new * both
    # Segments that did not change differ by 0, so a sample of the changed ones is scaled down.
    delta, low, high = _estimate(table, np.column_stack([(new - old)[:, 0] * table.share, both]))
    base = float(table.mean.score(old.sum(axis=0)))
    return {
        "previous": before.version.label,
        "old": base,
        "new": float(table.mean.score(new.sum(axis=0))),
        "delta": delta,
        "low": low,
        "high": high,
        "percent": 100 * delta / base if table.share == 1 and base > 0 else None,
        "p_value": paired_randomisation(table.mean, table.summed(old), table.summed(new)),
    }
