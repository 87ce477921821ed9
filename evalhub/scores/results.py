"""Leaderboards and histories, in the one shape that pages, the API and commands present."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, Literal, TypedDict
from urllib.parse import urlencode

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import check_domain
from evalhub.scores import significance
from evalhub.scores.models import Total
from evalhub.scores.pairing import cover_the_same
from evalhub.scores.services import current_inputs, metric_named, metrics_for
from evalhub.systems import glossaries
from evalhub.systems.models import Submission, System
from evalhub.systems.services import submissions_of
from evalhub_client.figures import figure, signed
from scoring import Metric
from scoring.stats.resampling import LEVEL
from scoring.stats.units import few_documents_note, only_on

_IS_REFERENCE = "This translation is also a reference, so its scores say nothing and have no rank."
_EQUALS_REFERENCE = "This output has the very text of a reference. Is one of them the wrong file?"
Outcome = Literal["better", "worse", "unclear", "same"]


class Cell(TypedDict):
    """One score. `delta`, `p_value` and `change` compare it with the previous version's.

    If `few_documents` is not 0, the interval and the test speak only for that many documents.
    """

    score: float
    low: float | None
    high: float | None
    segments: int
    signature: str
    stale: bool
    delta: float | None
    p_value: float | None
    change: Outcome | None
    few_documents: int


class Entry(TypedDict):
    submission: int
    system_id: int
    system: str
    version: str
    date: str
    note: str
    human: bool
    newest: bool
    previous: str | None
    rank: int | None
    cluster: int | None
    untranslated: bool
    warnings: list[str]
    scores: dict[str, Cell]


class Measure(TypedDict):
    """What it takes to show a metric's scores."""

    label: str
    higher_is_better: bool
    digits: int


def measures_of(metrics: Mapping[str, Metric]) -> dict[str, Measure]:
    return {
        name: {"label": one.label, "higher_is_better": one.higher_is_better, "digits": one.digits}
        for name, one in metrics.items()
    }


class Results(TypedDict):
    corpus: str
    has_references: bool
    domain: str
    metric: str
    measures: dict[str, Measure]
    verdicts: list[str]
    """For each system, whether its newest version beats the one before."""
    resampled: str | None
    notes: list[str]
    systems: list[Entry]


def leaderboard(
    corpus: Corpus, metric: str | None = None, domain: str = "", newest: bool = False
) -> Results:
    """Best first. Stale scores and untranslated output get no rank, and come last."""
    table = _Table(corpus, list(submissions_of(corpus)), domain)
    ranking = metric_named(corpus, metric)
    entries = [entry for entry in table.entries() if entry["newest"] or not newest]
    ranked = _ranked(table, entries, ranking)
    return table.results(ranking, ranked + [entry for entry in entries if entry["rank"] is None])


def history(
    system: System, corpus: Corpus, metric: str | None = None, domain: str = "", latest: int = 0
) -> Results:
    """Oldest first, of all versions or the `latest` few."""
    submissions = list(submissions_of(corpus).filter(version__system=system))
    table = _Table(corpus, submissions[-latest:], domain)
    return table.results(metric_named(corpus, metric), table.entries())


def _ranked(table: "_Table", entries: list[Entry], metric: Metric) -> list[Entry]:
    rows = [
        (e, table.current(e["submission"], metric.name))
        for e in entries
        if not (e["untranslated"] or _IS_REFERENCE in e["warnings"])
    ]
    scored = [(entry, total) for entry, total in rows if total]
    # One version with few scores would leave all the others little to be compared on.
    enough = max((total.segments for _, total in scored), default=0) / 2
    scored = [(entry, total) for entry, total in scored if total.segments >= enough]
    scored.sort(key=lambda row: row[1].value, reverse=metric.higher_is_better)
    totals = [total for _, total in scored]
    if (standing := significance.standing(metric, totals)) is None:
        return []
    if not cover_the_same(totals):
        table.notes.append(f"Ranks go by the {standing.segments:,} segments that all have.")
    values = sorted(standing.values, reverse=metric.higher_is_better)
    for (entry, _), value, cluster in zip(scored, standing.values, standing.clusters, strict=True):
        entry["rank"], entry["cluster"] = values.index(value) + 1, cluster
    return sorted((entry for entry, _ in scored), key=itemgetter("rank"))


class _Table:
    """The totals of some submissions on one corpus: the current ones, or else the latest."""

    def __init__(self, corpus: Corpus, submissions: Sequence[Submission], domain: str) -> None:
        check_domain(corpus, domain)
        self.corpus, self.submissions, self.domain = corpus, submissions, domain
        self.metrics, self.inputs = metrics_for(corpus), current_inputs(corpus)
        self.notes: list[str] = []
        self.references = set(corpus.references.values_list("digest", flat=True))
        # A metric that can no longer be computed, for lack of references, shows no old scores.
        stored = Total.objects.filter(
            score__submission__in=submissions, score__metric__in=self.inputs, domain=domain
        )
        # Later ones replace earlier ones, and current ones sort last.
        totals = sorted(stored.select_related("score").defer("units"), key=self._is_current)
        self.totals = {(t.score.submission_id, t.score.metric): t for t in totals}

    def _is_current(self, total: Total) -> bool:
        return total.score.inputs == self.inputs.get(total.score.metric)

    def _warnings(self, submission: Submission) -> list[str]:
        if submission.digest not in self.references:
            return submission.warnings
        is_human = submission.version.system.is_human
        return [*submission.warnings, _IS_REFERENCE if is_human else _EQUALS_REFERENCE]

    def _gaps(self, totals: Iterable[Total | None]) -> list[str]:
        return [
            f"Segments that have a {total.score.metric} score: {total.segments:,}."
            for total in totals
            if total and total.score.coverage
        ]

    def current(self, submission: int, metric: str) -> Total | None:
        total = self.totals.get((submission, metric))
        return total if total and self._is_current(total) else None

    def results(self, metric: Metric, entries: list[Entry]) -> Results:
        current = list(filter(self._is_current, self.totals.values()))
        notes = [note for total in current for note in total.score.notes]
        notes += [few_documents_note(one.few_documents) for one in current if one.few_documents]
        if "terms" in self.metrics:
            notes.append(f"Terms goes by the glossary of {glossaries.chosen_for(self.corpus)}.")
        found: Results = {
            "corpus": self.corpus.name,
            "has_references": self.corpus.has_references,
            "domain": self.domain,
            "metric": metric.name,
            "measures": measures_of(self.metrics),
            "verdicts": [],
            "resampled": current[0].resampled if current else None,
            "notes": list(dict.fromkeys(notes + self.notes)),
            "systems": entries,
        }
        found["verdicts"] = [sentence for _, sentence, _ in verdicts(found, metric.label)]
        return found

    def entries(self) -> list[Entry]:
        latest: dict[int, Entry] = {}
        pairs: dict[significance.TotalPair, Cell] = {}
        entries = []
        for submission in self.submissions:
            entry = self._entry(submission)
            if before := latest.get(entry["system_id"]):
                before["newest"], entry["previous"] = False, before["version"]
                pairs |= self._comparable(before, entry)
            latest[entry["system_id"]] = entry
            entries.append(entry)
        for (old, new), test in significance.tests(self.metrics, list(pairs)).items():
            _compare(pairs[old, new], self.metrics[new.score.metric], test)
        return entries

    def _comparable(self, before: Entry, entry: Entry) -> dict[significance.TotalPair, Cell]:
        pairs = {}
        for name, cell in entry["scores"].items():
            old, new = (self.current(side["submission"], name) for side in (before, entry))
            if old and new:
                pairs[old, new] = cell
        return pairs

    def _entry(self, submission: Submission) -> Entry:
        version = submission.version
        totals = {name: self.totals.get((submission.pk, name)) for name in self.metrics}
        return {
            "submission": submission.pk,
            "system_id": version.system_id,
            "system": version.system.name,
            "version": version.label,
            "date": version.date.isoformat(),
            "note": version.note,
            "human": version.system.is_human,
            "newest": True,
            "previous": None,
            "rank": None,
            "cluster": None,
            "untranslated": submission.untranslated,
            "warnings": self._warnings(submission) + self._gaps(totals.values()),
            "scores": {name: self._cell(total) for name, total in totals.items() if total},
        }

    def _cell(self, total: Total) -> Cell:
        return {
            "score": total.value,
            "low": total.low,
            "high": total.high,
            "segments": total.segments,
            "signature": total.score.signature,
            "stale": not self._is_current(total),
            "delta": None,
            "p_value": None,
            "change": None,
            "few_documents": total.few_documents,
        }


def _compare(cell: Cell, metric: Metric, test: significance.PairedTest) -> None:
    cell["delta"], cell["p_value"] = test.delta, test.p_value
    cell["change"] = change_of(test.delta, test.p_value, metric.higher_is_better)
    cell["few_documents"] = test.few_documents


def change_of(delta: float, p_value: float, higher_is_better: bool) -> Outcome:
    if p_value < LEVEL:
        return "better" if (delta > 0) == higher_is_better else "worse"
    return "unclear" if delta else "same"


def verdict(new: object, old: object, label: str, test: Mapping[str, Any]) -> str:
    """`test` has a `change`, `delta`, `p_value` and `few_documents`."""
    phrases = {
        "better": "is better than",
        "worse": "is worse than",
        "unclear": "is not clearly different from",
        "same": "scores the same as",
    }
    finding = f"{new} {phrases[test['change']]} {old}"
    if test["few_documents"]:
        finding += f" {only_on(test['few_documents'])}"
    return f"{finding} ({label} {signed(test['delta'])}, p = {figure(test['p_value'], 3)})."


def _pair(entry: Entry) -> dict[str, str]:
    return {
        "old": f"{entry['system']}@{entry['previous']}",
        "new": f"{entry['system']}@{entry['version']}",
    }


def change_from_previous(entry: Entry, metric: str, label: str) -> tuple[Outcome, str] | None:
    """With a sentence that says it."""
    if (cell := entry["scores"].get(metric)) and (change := cell["change"]):
        old, new = _pair(entry).values()
        return change, verdict(new, old, label, cell)
    return None


def current_score(entry: Entry, metric: str) -> float | None:
    cell = entry["scores"].get(metric)
    return cell["score"] if cell and not cell["stale"] else None


def news_of(entry: Entry, metric: Metric) -> tuple[str, str]:
    """Its change from the previous version or, with none to tell, that it is new."""
    score = current_score(entry, metric.name)
    scored = "" if score is None else f", with {metric.label} {figure(score)}"
    new = "", f"{entry['system']}@{entry['version']} is new{scored}."
    return change_from_previous(entry, metric.name, metric.label) or new


def comparison_query(entry: Entry, metric: str) -> str:
    return urlencode(_pair(entry) | {"metric": metric})


def verdicts(results: Results, label: str) -> list[tuple[Outcome, str, str]]:
    """For each system, whether its newest version beats the one before, and a query for both."""
    metric = results["metric"]
    return [
        (*change, comparison_query(entry, metric))
        for entry in results["systems"]
        if entry["newest"] and (change := change_from_previous(entry, metric, label))
    ]
