"""Every metric against one human criterion, at every level, with what follows from it."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple, TypedDict

import numpy as np

from scoring.arrays import Array
from scoring.stats import correlation as measures
from scoring.stats.resampling import LEVEL

COEFFICIENTS = ("pearson", "spearman", "kendall")
ENOUGH_ITEMS = 20


class Scores(NamedTuple):
    """One level's tables of items by systems, higher being better. The system level has one row."""

    human: Array
    metrics: Mapping[str, Array]

    def of(self, systems: Array) -> "Scores":
        return Scores(self.human[:, systems], {n: t[:, systems] for n, t in self.metrics.items()})


class Coefficients(TypedDict):
    pearson: float | None
    spearman: float | None
    kendall: float | None
    intervals: dict[str, list[float | None]]


class Correlation(Coefficients):
    metric: str
    criterion: str
    level: str
    grouping: str
    n: int
    dropped: int
    pairwise_accuracy: float | None
    soft_pairwise_accuracy: float | None
    tie_calibrated_accuracy: float | None
    by_item: Coefficients | None


class Contest(TypedDict):
    criterion: str
    level: str
    test: str
    metric: str
    against: str
    p_value: float


class Recommendation(TypedDict):
    metric: str | None
    as_good: list[str]
    reason: str


class Study(TypedDict):
    correlations: list[Correlation]
    with_humans: list[Correlation]
    without_outliers: list[Correlation]
    outliers: dict[str, list[str]]
    tests: list[Contest]
    recommended: dict[str, Recommendation]


def empty_study() -> Study:
    return {
        "correlations": [],
        "with_humans": [],
        "without_outliers": [],
        "outliers": {},
        "tests": [],
        "recommended": {},
    }


def add_criterion(
    study: Study,
    criterion: str,
    levels: Mapping[str, Scores],
    systems: Sequence[str],
    humans: Array,
) -> None:
    """Human translations are left out of all but `with_humans`. Outliers are found with them in."""
    machines = {level: scores.of(~humans) for level, scores in levels.items()}
    finest = list(machines.values())[-1]
    rows = [
        row
        for level, scores in machines.items()
        for row in _correlations(criterion, level, scores, finest)
    ]
    far = measures.outliers(levels["system"].human[0])
    study["correlations"] += rows
    study["outliers"][criterion] = [
        name for name, is_far in zip(systems, far, strict=True) if is_far
    ]
    study["without_outliers"] += _correlations(
        criterion, "system", levels["system"].of(~humans & ~far)
    )
    study["with_humans"] += _correlations(criterion, "system", levels["system"])
    level = list(levels)[-1]
    merits = _merits([row for row in rows if row["level"] == level])
    tests = _williams_tests(criterion, "system", machines["system"])
    deciding = tests if level == "system" else _tests_of_best(criterion, level, finest, merits)
    study["tests"] += tests if level == "system" else tests + deciding
    items = int((~np.isnan(finest.human)).any(axis=1).sum())
    study["recommended"][criterion] = _recommendation(level, items, merits, deciding, rows)


def _coefficients(estimates: Sequence[measures.Estimate]) -> Coefficients:
    pearson, spearman, kendall = (estimate.value for estimate in estimates)
    intervals = {
        name: [one.low, one.high] for name, one in zip(COEFFICIENTS, estimates, strict=True)
    }
    return {"pearson": pearson, "spearman": spearman, "kendall": kendall, "intervals": intervals}


def _correlations(
    criterion: str, level: str, scores: Scores, finest: Scores | None = None
) -> list[Correlation]:
    rows: list[Correlation] = []
    for name, table in scores.metrics.items():
        pair = (table, scores.human)
        known = ~np.isnan(table + scores.human)
        # Systems' scores on one item are not independent, so intervals count only the items.
        items = None if level == "system" else int(known.any(axis=1).sum())
        soft_accuracy = None
        if level == "system" and finest is not None and len(finest.human) > 1:
            soft_accuracy = measures.soft_pairwise_accuracy(finest.metrics[name], finest.human)
        by_item = None
        if items:
            by_item = _coefficients([measures.by_item(one, *pair) for one in COEFFICIENTS])
        rows.append(
            {
                "metric": name,
                "criterion": criterion,
                "level": level,
                "grouping": "none",
                "n": int(known.sum()),
                "dropped": int((~np.isnan(scores.human)).sum() - known.sum()),
                **_coefficients([measures.pooled(one, *pair, items) for one in COEFFICIENTS]),
                "pairwise_accuracy": measures.pairwise_accuracy(*pair),
                "soft_pairwise_accuracy": soft_accuracy,
                "tie_calibrated_accuracy": measures.tie_calibrated_accuracy(*pair),
                "by_item": by_item,
            }
        )
    return rows


def _merits(rows: list[Correlation]) -> dict[str, tuple[float, float | None]]:
    """Pearson's r and its lower bound, best first: by item, unless there is only one system."""
    grouped = any(row["by_item"] and row["by_item"]["pearson"] is not None for row in rows)
    chosen = {row["metric"]: (row["by_item"] if grouped else row) for row in rows}
    merits = {
        n: (c["pearson"], c["intervals"]["pearson"][0])
        for n, c in chosen.items()
        if c and c["pearson"] is not None
    }
    return dict(sorted(merits.items(), key=lambda pair: -pair[1][0]))


def _contest(
    criterion: str, level: str, test: str, names: Sequence[str], p_value: float | None
) -> list[Contest]:
    if p_value is None:
        return []
    return [
        {
            "criterion": criterion,
            "level": level,
            "test": test,
            "metric": names[0],
            "against": names[1],
            "p_value": p_value,
        }
    ]


def _williams_tests(criterion: str, level: str, scores: Scores) -> list[Contest]:
    found = []
    for first, second in permutations(scores.metrics, 2):
        p_value = measures.williams(scores.metrics[first], scores.metrics[second], scores.human)
        found += _contest(criterion, level, "williams", (first, second), p_value)
    return found


def _tests_of_best(
    criterion: str, level: str, scores: Scores, merits: Mapping[str, object]
) -> list[Contest]:
    if scores.human.shape[1] < 2:
        return _williams_tests(criterion, level, scores)
    found = []
    for other in list(merits)[1:]:
        best = next(iter(merits))
        p_value = measures.permutation_by_item(
            scores.metrics[best], scores.metrics[other], scores.human
        )
        found += _contest(criterion, level, "permutation by item", (best, other), p_value)
    return found


def _recommendation(
    level: str,
    items: int,
    merits: dict[str, tuple[float, float | None]],
    tests: list[Contest],
    rows: list[Correlation],
) -> Recommendation:
    best, (value, low) = next(iter(merits.items()), ("", (0.0, None)))
    # The best was picked from several, so each of its wins is held to a stricter level.
    beaten = {
        t["against"] for t in tests if t["metric"] == best and t["p_value"] < LEVEL / len(merits)
    }
    across = next(
        (row["pearson"] for row in rows if (row["metric"], row["level"]) == (best, "system")), None
    )
    obstacles = {
        f"Too few {level}s were judged: {items}.": level != "system" and items < ENOUGH_ITEMS,
        "No metric clearly follows the judges.": low is None or low <= 0,
        f"{best} does best on {level}s, but orders the systems against the judges.": (across or 0)
        < 0,
        "The data cannot tell the metrics apart.": len(merits) > 1 and not beaten,
    }
    if reason := next((reason for reason, found in obstacles.items() if found), None):
        return {"metric": None, "as_good": [], "reason": reason}
    reason = f"{best} follows the judges best at the {level} level (r = {value:.2f})."
    return {
        "metric": best,
        "as_good": [name for name in merits if name not in {best, *beaten}],
        "reason": reason,
    }
