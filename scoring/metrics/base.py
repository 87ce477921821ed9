"""The protocol that every metric follows."""

from abc import ABC, abstractmethod
from functools import cache
from importlib.metadata import version
from typing import ClassVar

import numpy as np

from scoring.arrays import Array
from scoring.options import Options
from scoring.testset import Batch, TestSet


class Aggregate(ABC):
    """All that intervals and tests need to know of a score."""

    higher_is_better: bool = True

    @abstractmethod
    def score(self, totals: Array) -> Array:
        """The score of summed statistics, which lie along the last axis."""


class Metric(Aggregate):
    """Additive statistics for each segment, and a function from their sum to points out of 100.

    Documents, domains, intervals and significance all follow from those two.
    """

    name: ClassVar[str]
    """As written in commands and JSON."""
    label: ClassVar[str]
    description: ClassVar[str] = ""
    scale: tuple[float, float] | None = (0, 100)
    """Its usual lowest and highest score, or None if that is not known."""
    digits: int = 2
    """The decimals that its scores are shown with."""
    is_per_segment: ClassVar[bool] = False
    """Whether a segment's statistics depend on its own texts alone. If so, a correction has only
    its segments counted again. A subclass that counts in its own way must say so itself."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "statistics" in vars(cls) and "is_per_segment" not in vars(cls):
            cls.is_per_segment = False

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()

    @abstractmethod
    def statistics(self, batch: Batch) -> Array:
        """One row of numbers for each segment of the batch."""

    def segment_score(self, statistics: Array) -> Array:
        return self.score(statistics)

    def defined(self, totals: Array) -> Array:
        """Which of these sums have a score at all."""
        return np.ones(totals.shape[:-1], bool)

    def settings(self) -> dict[str, str]:
        """All that changes the score. Stored scores go stale when it changes."""
        return {}

    def notes(self, testset: TestSet) -> list[str]:
        """What a reader must know to trust the score on this test set."""
        return []

    def check(self, testset: TestSet) -> None:
        """Raise `InputError` if the test set cannot be scored rightly."""

    def signature(self, nrefs: str) -> str:
        unicode = "nfc" if self.options.normalise else "none"
        fields = {"nrefs": nrefs, **self.settings(), "unicode": unicode}
        return "|".join(f"{key}:{value}" for key, value in fields.items())


@cache
def sacrebleu_version() -> str:
    """From the package's metadata, since importing sacrebleu takes longer than scoring."""
    return version("sacrebleu")
