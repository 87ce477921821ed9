"""Turns what a user asks for into a threshold, and says what it means."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evalhub.rankers import evaluations, files
from evalhub.rankers.models import Ranker
from evalhub.rankers.shapes import TradeOffPoint
from scoring import InputError
from scoring.arrays import Array
from scoring.ranking import thresholds

DEFAULT_TOP = 25


@dataclass(frozen=True)
class Rule:
    """One of a top share, a threshold, or a promise about `quality`. Shares are in percent."""

    top: float | None = None
    threshold: float | None = None
    quality: float | None = None
    risk: float = 10
    confidence: float = 90
    evaluation: int | None = None
    """Whose documents calibrate it, instead of those that cross-validation held out."""

    def __post_init__(self) -> None:
        chosen = [x for x in (self.top, self.threshold, self.quality) if x is not None]
        if len(chosen) > 1 or not np.isfinite(chosen).all():
            raise InputError("Give one number: a top share, a threshold or a quality to promise.")
        if self.top is not None and not 0 < self.top <= 100:
            raise InputError("The top share is a percentage above 0, and 100 at most.")
        if not (0.01 <= self.risk < 100 and 50 <= self.confidence <= 99.99):
            raise InputError("In percent, the risk is from 0.01 to 99, and confidence 50 to 99.99.")

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Rule":
        return cls(**{name: value for name, value in given.items() if value is not None})


class Evidence(NamedTuple):
    """Held-out documents' predictions and labels, negated where lower is better."""

    predicted: Array
    actual: Array

    @classmethod
    def of(cls, ranker: Ranker, rule: Rule) -> "Evidence":
        if rule.evaluation is None:
            learner = files.learner_of(ranker)
            return cls(learner.held_out, learner.sample.labels)
        if not (evaluation := ranker.evaluations.filter(pk=rule.evaluation).first()):
            raise InputError(f"{ranker} has no such evaluation.")
        if not evaluations.is_current(evaluation):
            raise InputError(f"{evaluation} is stale. {evaluations.STALE}")
        predicted = np.array(evaluation.points["predicted"])
        actual = np.array(evaluation.points["actual"])
        return cls(ranker.sign * predicted, ranker.sign * actual)


def decide(
    ranker: Ranker, rule: Rule, merits: Array | None, unusual: bool
) -> tuple[float | None, str]:
    """The threshold in the label's points, and a sentence. A top share is of the `merits` or, if
    there are none to compare, of held-out documents."""
    things = f"{ranker.level}s"
    label = ranker.summary["label"]
    if rule.quality is not None:
        return _promise(ranker, rule, unusual)
    if rule.threshold is not None:
        return (
            rule.threshold,
            f"Accepts {things} with a predicted {label} of {rule.threshold:g} or better.",
        )
    top = rule.top or DEFAULT_TOP
    among = "of the batch" if merits is not None else f"of held-out {things}"
    merits = Evidence.of(ranker, rule).predicted if merits is None else merits
    threshold = ranker.sign * thresholds.for_share(merits, top / 100)
    return threshold, f"Accepts the top {top:g}% {among}."


def _promise(ranker: Ranker, rule: Rule, unusual: bool) -> tuple[float | None, str]:
    assert rule.quality is not None
    evidence = Evidence.of(ranker, rule)
    things = f"{ranker.level}s"
    promise = thresholds.Promise(ranker.sign * rule.quality, rule.risk / 100, rule.confidence / 100)
    claim = (
        f"at most {rule.risk:g}% of accepted {things} are worse than {ranker.summary['label']} "
        f"{rule.quality:g}, with {rule.confidence:g}% confidence"
    )
    threshold = thresholds.for_promise(*evidence, promise)
    count = len(evidence.actual)
    if unusual and rule.evaluation is None:
        reason = f"the batch is unlike the training data. Calibrate on labelled {things} like it"
    elif count < promise.fewest:
        reason = f"that takes at least {promise.fewest} held-out {things}, and there are {count}"
    elif threshold is None:
        reason = f"too many of the best of {count:,} held-out {things} are worse. Ask for less"
    else:
        return ranker.sign * threshold, f"Going by {count:,} held-out {things}, {claim}."
    return None, f"Nothing is accepted. The data cannot show that {claim}: {reason}."


def trade_off(ranker: Ranker, rule: Rule, merits: Array) -> list[TradeOffPoint]:
    """For each top percentage of a batch: its threshold, and how held-out documents did."""
    evidence = Evidence.of(ranker, rule)
    merits = np.sort(merits)
    points: list[TradeOffPoint] = []
    for top in range(1, 101):
        threshold = thresholds.for_share(merits, top / 100)
        above = evidence.actual[evidence.predicted >= threshold]
        points.append(
            {
                "top": top,
                "threshold": ranker.sign * threshold,
                "accepted": int((merits >= threshold).sum()),
                "quality": ranker.sign * float(above.mean()) if len(above) >= 5 else None,
            }
        )
    return points
