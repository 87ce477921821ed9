"""What the judges say, criterion by criterion, in the one shape that every interface presents."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np
from django.db.models import QuerySet

from evalhub.core.fingerprints import fingerprint
from evalhub.core.memo import once_a_read
from evalhub.corpora.findings import CachedAnalysis
from evalhub.corpora.models import Corpus
from evalhub.formats.spool import Spool
from evalhub.judging.analysis.pooling import WHOLE_CORPUS, tables_of
from evalhub.judging.analysis.quality import JudgeReport, judge_reports
from evalhub.judging.analysis.tables import RatingTable
from evalhub.judging.models import Campaign, Entrant, Judge
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from evalhub_client.figures import figure, signed
from scoring import paired_randomisation
from scoring.arrays import Array, sum_by
from scoring.stats.agreement import krippendorff_alpha, weighted_kappa
from scoring.stats.units import few_documents_note, only_on

SLOW_ABOVE = 100_000
"""Judgments. A page does not wait for the results of more."""


class JudgedDifference(TypedDict):
    """Against the previous version, where both were judged, scaled to speak for the corpus."""

    previous: str
    old: float
    new: float
    delta: float
    low: float | None
    high: float | None
    percent: float | None
    p_value: float
    few_documents: int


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
    league: int
    cluster: int
    change: JudgedDifference | None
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
    notes: list[str]


class Judgments(TypedDict):
    corpus: str
    campaign: str | None
    criteria: dict[str, CriterionResult]
    notes: list[str]


class JudgmentsState(NamedTuple):
    inputs: str
    """A fingerprint of all that the corpus's human results follow from."""
    answers: str
    """The same for the judgments alone, whatever their versions and campaigns are called."""
    is_slow: bool


def entrants_of(corpus: Corpus) -> QuerySet[Submission]:
    """The versions that are in any of its campaigns, oldest first."""
    entered = Entrant.objects.filter(campaign__corpus=corpus).values("submission")
    return submissions_of(corpus).filter(pk__in=entered)


@once_a_read
def state_of(corpus: Corpus) -> JudgmentsState:
    judges = Judge.objects.filter(campaign__corpus=corpus)
    work = list(judges.filter(done__gt=0).values_list("done", "revision", "pk", "excluded"))
    versions = [(x.pk, str(x.version), x.version.system.is_human) for x in entrants_of(corpus)]
    names = (
        list(judges.values_list("name", "group")),
        list(corpus.campaigns.values_list("pk", "name")),
    )
    inputs = fingerprint(corpus.name, versions, work, names)
    return JudgmentsState(inputs, fingerprint(work), sum(done for done, *_ in work) > SLOW_ABOVE)


def question(corpus: Corpus, campaign: Campaign | None = None) -> CachedAnalysis[Judgments]:
    state = state_of(corpus)
    return CachedAnalysis(
        corpus,
        "judgments",
        {"campaign": campaign and campaign.pk},
        f"Sum up the judgments of {campaign or corpus}",
        state.inputs,
        state.is_slow,
        lambda: _judgments(corpus, campaign),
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


class JudgedChange(NamedTuple):
    title: str
    """The criterion, and its campaign if that stands apart."""
    criterion: str
    change: JudgedDifference
    higher_is_better: bool


def changes_between(corpus: Corpus, old: Submission, new: Submission) -> Iterator[JudgedChange]:
    if not all(corpus.campaigns.filter(entrants__submission=x).exists() for x in (old, new)):
        return
    for campaign in [None, *corpus.campaigns.filter(changed_only=True)]:
        for table in tables_of(corpus, campaign):
            if change := _change(table, old, new):
                title = title_of(table.name, campaign, table.simulated)
                yield JudgedChange(title, table.name, change, table.mean.higher_is_better)


def title_of(criterion: str, apart: Campaign | None, simulated: bool) -> str:
    title = f"{criterion} in {apart}" if apart else criterion
    return f"{title} (simulated)" if simulated else title


def _result(table: RatingTable, submissions: list[Submission]) -> CriterionResult:
    protocol = table.protocol
    leagues = table.leagues(submissions)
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
        "systems": _systems(table, leagues),
        "judges": judge_reports(table),
        "notes": list(_notes(table, leagues)),
    }


def _notes(table: RatingTable, leagues: list[list[Submission]]) -> Iterator[str]:
    if table.units.few_documents:
        yield few_documents_note(table.units.few_documents)
    if len(leagues) > 1:
        sets = "; ".join(", ".join(str(one.version) for one in league) for league in leagues)
        yield f"No comparison connects these sets, so a score holds only within its own: {sets}."


def _systems(table: RatingTable, leagues: list[list[Submission]]) -> list[SystemResult]:
    """League by league, best first."""
    errors = table.errors()
    found = []
    sign = -1 if table.mean.higher_is_better else 1
    for number, league in enumerate(leagues, 1):
        latest: dict[int, Submission] = {}
        for submission, cluster in zip(league, table.clusters(league), strict=True):
            entry = _entry(table, submission, number, cluster, errors.get(submission.pk, Counter()))
            if before := latest.get(submission.version.system_id):
                entry["change"] = _change(table, before, submission)
            latest[submission.version.system_id] = submission
            found.append(entry)
    return sorted(found, key=lambda entry: (entry["league"], sign * entry["mean"]))


def _entry(
    table: RatingTable, submission: Submission, league: int, cluster: int, errors: Counter[str]
) -> SystemResult:
    means = table.means(submission)
    domains = table.corpus.domains
    mean, low, high = table.estimate(submission)
    pair = table.protocol.widget == "pair"  # a preference has no scale to standardise
    z = (None,) * 3 if pair else table.estimate_of(table.summed(table.means(submission, "z")))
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
        "league": league,
        "cluster": cluster,
        "change": None,
        "domains": _averages(table, dict(zip(domains, by_domain, strict=False))),
        "groups": _averages(table, by_group),
        "errors": dict(errors.most_common()),
    }


def _averages(table: RatingTable, sums: dict[str, Array]) -> dict[str, float]:
    """Allowing for opponents can carry a part's mean of preferences past the end of the scale."""
    scale = table.protocol.low, table.protocol.high
    return {
        name: float(np.clip(table.mean.score(total), *scale))
        for name, total in sums.items()
        if total[1]
    }


def _change(table: RatingTable, before: Submission, after: Submission) -> JudgedDifference | None:
    means = table.side_by_side(before, after)
    if not (both := means[0][:, 1] > 0).any():
        return None
    units = table.units_of(both)
    old, new = (units.totals(side, table.numbers) for side in means)
    # Segments that did not change differ by 0, so a sample of the changed ones is scaled down.
    differences = np.column_stack([(new - old)[:, 0] * table.share, old[:, 1]])
    delta, low, high = table.estimate_of(differences)
    base = float(table.mean.score(old.sum(axis=0)))
    return {
        "previous": before.version.label,
        "old": base,
        "new": float(table.mean.score(new.sum(axis=0))),
        "delta": delta,
        "low": low,
        "high": high,
        "percent": 100 * delta / base if table.share == 1 and base > 0 else None,
        "p_value": paired_randomisation(table.mean, old, new),
        "few_documents": units.few_documents,
    }


def in_words(change: JudgedDifference | None) -> str:
    if change is None:
        return ""
    words = f"{signed(change['delta'])} against {change['previous']}"
    if change["few_documents"]:
        words += f" {only_on(change['few_documents'])}"
    return f"{words}, p = {figure(change['p_value'], 3)}"


def remarks_on(criterion: CriterionResult) -> list[str]:
    """Its notes, and the doubts about judges whose work is counted."""
    counted = [judge for judge in criterion["judges"] if not judge["excluded"]]
    return criterion["notes"] + [f"{x['judge']} {flag}." for x in counted for flag in x["flags"]]
