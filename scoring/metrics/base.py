"""The protocol that every metric follows."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import ClassVar, NamedTuple

import numpy as np

from scoring.arrays import Array
from scoring.metrics.declarations import Cost, Reads, Setting, Value
from scoring.options import Options
from scoring.spans import Span
from scoring.testset import Batch, TestSet


class SegmentResult(NamedTuple):
    row: int
    """Its place in the batch."""
    statistics: Sequence[float] | Array
    """With a NaN among them if the segment has no score."""
    spans: Sequence[Span] = ()


class Aggregate(ABC):
    """All that intervals and tests need to know of a score."""

    higher_is_better: bool = True

    @abstractmethod
    def score(self, totals: Array) -> Array:
        """The score of summed statistics, which lie along the last axis."""


class Metric(Aggregate):
    """Additive statistics for each segment, and a function from their sum to a score.

    Documents, domains, intervals and significance all follow from those two.
    """

    name: str
    """As written in commands and JSON. A class's is its kind, and a project can give another."""
    label: str
    description: ClassVar[str] = ""
    reads: Collection[str] = (Reads.REFERENCE,)
    """Which of `source`, `reference` and `glossary` it needs."""
    cost: ClassVar[str] = Cost.FREE
    """`free`, `model` or `paid`. A result that is not free is kept, and never asked for twice."""
    accepts: ClassVar[Mapping[str, Setting]] = {}
    """The settings that it can be set up with."""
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
        """One row of numbers for each segment of the batch. A NaN marks a missing one."""

    @property
    def segments_at_once(self) -> int:
        """The most that a killed job of a costly metric computes again."""
        return 1 if self.cost == Cost.PAID else 64

    def results(self, batch: Batch) -> Iterator[Sequence[SegmentResult]]:
        """A costly metric's results, in any order. Each group is stored before the next is made."""
        size = len(batch.positions)
        for start in range(0, size, self.segments_at_once):
            rows = range(start, min(start + self.segments_at_once, size))
            statistics = self.statistics(batch.only(rows))
            yield [SegmentResult(*pair) for pair in zip(rows, statistics, strict=True)]

    def texts_read(self, batch: Batch) -> list[tuple[str, ...]]:
        """For each segment, all the text but the glossary that its result depends on."""
        columns = [batch.hypotheses]
        if Reads.SOURCE in self.reads:
            columns.append(batch.sources)
        lines = zip(*(column.lines for column in columns), strict=True)
        # A reference that a segment lacks is not read, so adding one elsewhere changes nothing.
        return [
            (*own, *(texts.lines[row] for texts in batch.references if texts.present[row]))
            for row, own in enumerate(lines)
        ]

    def setting(self, name: str) -> Value | None:
        return self.options.settings.get(name, self.accepts[name].default)

    def segment_score(self, statistics: Array) -> Array:
        return self.score(statistics)

    def defined(self, totals: Array) -> Array:
        """Which of these sums have a score at all."""
        return np.ones(totals.shape[:-1], bool)

    def settings(self) -> dict[str, str]:
        """All that changes the score. Stored scores go stale when it changes."""
        return {name: str(self.setting(name)) for name in self.accepts}

    def notes(self, testset: TestSet) -> list[str]:
        """What a reader must know to trust the score on this test set."""
        return []

    def check(self, testset: TestSet) -> None:
        """Raise `InputError` if the test set cannot be scored rightly."""

    def signature(self, nrefs: str) -> str:
        unicode = "nfc" if self.options.normalise else "none"
        references = {"nrefs": nrefs} if Reads.REFERENCE in self.reads else {}
        fields = {**references, **self.settings(), "unicode": unicode}
        return "|".join(f"{key}:{value}" for key, value in fields.items())


@cache
def sacrebleu_version() -> str:
    """From the package's metadata, since importing sacrebleu takes longer than scoring."""
    return version("sacrebleu")
