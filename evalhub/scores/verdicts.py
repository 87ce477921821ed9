"""Says in words how a version differs from an earlier one, and who finds the opposite."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from evalhub.scores.entries import Entry, Outcome, Verdict, current_score
from evalhub_client.figures import figure, signed
from scoring import Metric
from scoring.stats.resampling import LEVEL
from scoring.stats.units import only_on

_PHRASES = {
    "better": "is better than",
    "worse": "is worse than",
    "unclear": "is not clearly different from",
    "same": "scores the same as",
}
_TESTED = ("change", "delta", "p_value", "few_documents")


class Evidence(NamedTuple):
    """What one metric or criterion finds of two versions."""

    measure: str
    label: str
    digits: int
    is_human: bool
    change: Outcome
    delta: float
    p_value: float
    few_documents: int

    @classmethod
    def of_metric(cls, metric: Metric, test: Mapping[str, Any]) -> Self:
        return cls(metric.name, metric.label, metric.digits, False, *(test[key] for key in _TESTED))

    @classmethod
    def of_judges(cls, criterion: str, title: str, test: Mapping[str, Any]) -> Self:
        return cls(criterion, title, 2, True, *(test[key] for key in _TESTED))


def change_of(delta: float, p_value: float, higher_is_better: bool) -> Outcome:
    if p_value < LEVEL:
        return "better" if (delta > 0) == higher_is_better else "worse"
    return "unclear" if delta else "same"


def leading(evidence: Sequence[Evidence], metric: str, criterion: str) -> Evidence | None:
    """The criterion's if there is any, and else the metric's."""
    judged = (one for one in evidence if one.is_human and one.measure == criterion)
    scored = (one for one in evidence if not one.is_human and one.measure == metric)
    return next(judged, None) or next(scored, None)


def verdict_on(
    new: object, old: object, evidence: Sequence[Evidence], metric: str, criterion: str = ""
) -> Verdict | None:
    if (lead := leading(evidence, metric, criterion)) is None:
        return None
    sentence = f"{new} {_PHRASES[lead.change]} {old}"
    if lead.few_documents:
        sentence += f" {only_on(lead.few_documents)}"
    label = f"judges' {lead.label}" if lead.is_human else lead.label
    sentence += f" ({label} {signed(lead.delta, lead.digits)}, p = {figure(lead.p_value, 3)})"
    contrary = [one for one in evidence if {one.change, lead.change} == {"better", "worse"}]
    sentence += f", but {_objection(contrary)}." if contrary else "."
    if criterion and not lead.is_human:
        sentence += f" Nobody has judged both for {criterion}."
    return {
        "change": lead.change,
        "sentence": sentence,
        "measure": lead.measure,
        "is_human": lead.is_human,
        "contrary": [one.measure for one in contrary],
    }


def _objection(contrary: list[Evidence]) -> str:
    clauses = []
    if criteria := [one.label for one in contrary if one.is_human]:
        clauses.append(f"its judges find the opposite for {', '.join(criteria)}")
    if metrics := [one.label for one in contrary if not one.is_human]:
        verb = "finds" if len(metrics) == 1 else "find"
        clauses.append(f"{', '.join(metrics)} {verb} the opposite")
    return ", and ".join(clauses)


def comparison_query(entry: Entry, metric: str = "") -> str:
    """For the page that compares it with the previous one, by default by the primary measure."""
    query = {
        "old": f"{entry['system']}@{entry['previous']}",
        "new": f"{entry['system']}@{entry['version']}",
    }
    return urlencode(query | {"metric": metric} if metric else query)


def on_newest(entries: Iterable[Entry]) -> list[Verdict]:
    """For each system, whether its newest version beats the one before."""
    return [entry["verdict"] for entry in entries if entry["newest"] and entry["verdict"]]


def news_of(entry: Entry, metric: Metric) -> tuple[str, str]:
    """Its change from the previous version or, with none to tell, that it is new."""
    if verdict := entry["verdict"]:
        return verdict["change"], verdict["sentence"]
    score = current_score(entry, metric.name)
    scored = "" if score is None else f", with {metric.label} {figure(score, metric.digits)}"
    if entry["judged"]:
        scored = f", with {figure(entry['judged']['score'], 2)} from the judges"
    return "", f"{entry['system']}@{entry['version']} is new{scored}."
