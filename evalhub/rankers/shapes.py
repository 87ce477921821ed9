"""The JSON that rankers and their evaluations store. Earlier releases' rows have these keys too."""

from typing import NotRequired, TypedDict

from scoring.ranking.measures import Measures
from scoring.ranking.ranker import Shift
from scoring.ranking.study import CurvePoint, Family


class RankerSummary(TypedDict):
    label: str
    simulated: bool
    higher_is_better: bool
    documents: int
    learner: str
    trials: list[tuple[str, float]]
    """Each learner that was tried, with its correlation on held-out documents."""
    families: list[str]
    columns: list[str]
    outside_corpora: list[int]
    """The ids of corpora that gave only text, and no labels."""
    tree: list[str]


class TrainedOn(TypedDict):
    """A labelled version, or a corpus that gave only text and so has no version."""

    corpus: str
    version: str | None
    fingerprints: list[str]
    pseudo_references: NotRequired[list[str]]
    back_translator: NotRequired[str]
    labels: NotRequired[str]
    """A fingerprint of the labels."""


class EvaluationResult(Measures):
    oracle_vbleu_delta: float
    label: str
    documents: int
    left_out: int
    baseline: Measures
    oracle: Measures
    families: list[Family]
    learning_curve: list[CurvePoint]
    shifts: list[Shift]


class EvaluationPoints(TypedDict):
    """The three lists run in step, with an entry for each held-out document."""

    number: list[int]
    predicted: list[float]
    actual: list[float]


class TradeOffPoint(TypedDict):
    """What accepting the `top` percent of a batch would give."""

    top: int
    threshold: float
    accepted: int
    quality: float | None
