"""Says in words how a version's score differs from an earlier one's."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from evalhub.scores.entries import Entry, Outcome, current_score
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


class Verdict(NamedTuple):
    change: Outcome
    sentence: str
    query: str
    """For the page that compares the two versions."""


def change_of(delta: float, p_value: float, higher_is_better: bool) -> Outcome:
    if p_value < LEVEL:
        return "better" if (delta > 0) == higher_is_better else "worse"
    return "unclear" if delta else "same"


def in_words(new: object, old: object, metric: Metric, test: Mapping[str, Any]) -> str:
    """`test` has a `change`, `delta`, `p_value` and `few_documents`."""
    finding = f"{new} {_PHRASES[test['change']]} {old}"
    if test["few_documents"]:
        finding += f" {only_on(test['few_documents'])}"
    delta = signed(test["delta"], metric.digits)
    return f"{finding} ({metric.label} {delta}, p = {figure(test['p_value'], 3)})."


def _pair(entry: Entry) -> dict[str, str]:
    return {
        "old": f"{entry['system']}@{entry['previous']}",
        "new": f"{entry['system']}@{entry['version']}",
    }


def comparison_query(entry: Entry, metric: str) -> str:
    return urlencode(_pair(entry) | {"metric": metric})


def against_previous(entry: Entry, metric: Metric) -> Verdict | None:
    cell = entry["scores"].get(metric.name)
    if cell is None or cell["change"] is None:
        return None
    pair = _pair(entry)
    sentence = in_words(pair["new"], pair["old"], metric, cell)
    return Verdict(cell["change"], sentence, comparison_query(entry, metric.name))


def on_newest(entries: Iterable[Entry], metric: Metric) -> list[Verdict]:
    """For each system, whether its newest version beats the one before."""
    found = (against_previous(entry, metric) for entry in entries if entry["newest"])
    return [verdict for verdict in found if verdict]


def news_of(entry: Entry, metric: Metric) -> tuple[str, str]:
    """Its change from the previous version or, with none to tell, that it is new."""
    if verdict := against_previous(entry, metric):
        return verdict.change, verdict.sentence
    score = current_score(entry, metric.name)
    scored = "" if score is None else f", with {metric.label} {figure(score, metric.digits)}"
    return "", f"{entry['system']}@{entry['version']} is new{scored}."
