"""The one shape in which pages, the API and commands get leaderboards and histories."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from scoring import Metric

Outcome = Literal["better", "worse", "unclear", "same"]


class Cell(TypedDict):
    """One score. `delta`, `p_value` and `change` compare it with the previous version's.

    If it lacks some segments, it has `segments` out of `out_of`. If `few_documents` is not 0, the
    interval and the test speak only for that many documents.
    """

    score: float
    low: float | None
    high: float | None
    segments: int
    out_of: int | None
    signature: str
    stale: bool
    delta: float | None
    p_value: float | None
    change: Outcome | None
    few_documents: int


class Verdict(TypedDict):
    """On a version, against the previous one."""

    change: Outcome
    sentence: str
    measure: str
    """The metric or criterion that it goes by."""
    is_human: bool
    contrary: list[str]
    """The metrics and criteria that find a significant change the other way."""


class JudgedScore(TypedDict):
    score: float
    low: float | None
    high: float | None
    higher_is_better: bool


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
    judged: JudgedScore | None
    """By the `criterion`, if there is one."""
    verdict: Verdict | None


class Measure(TypedDict):
    """What it takes to show a metric's scores."""

    label: str
    higher_is_better: bool
    digits: int
    scale: list[float] | None
    """Its usual lowest and highest score, if they are known."""


class Results(TypedDict):
    corpus: str
    has_references: bool
    domain: str
    metric: str
    criterion: str
    """If ranks and verdicts go by people, where they have judged."""
    reason: str
    """Why that is the primary measure. Empty if a metric was asked for."""
    measures: dict[str, Measure]
    verdicts: list[str]
    """For each system, whether its newest version beats the one before."""
    resampled: str | None
    notes: list[str]
    systems: list[Entry]


def measures_of(metrics: Mapping[str, Metric]) -> dict[str, Measure]:
    return {
        name: {
            "label": metric.label,
            "higher_is_better": metric.higher_is_better,
            "digits": metric.digits,
            "scale": list(metric.scale) if metric.scale else None,
        }
        for name, metric in metrics.items()
    }


def current_cell(entry: Entry, metric: str) -> Cell | None:
    cell = entry["scores"].get(metric)
    return cell if cell and not cell["stale"] else None


def current_score(entry: Entry, metric: str) -> float | None:
    cell = current_cell(entry, metric)
    return cell["score"] if cell else None
