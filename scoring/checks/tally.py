"""What the checks count in a whole output. After a correction only a part is counted again."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.arrays import Array
from scoring.checks import drift, leftovers
from scoring.checks.findings import Findings
from scoring.checks.untranslated import is_untranslated
from scoring.testset import BATCH_SIZE, Lines, TestSet
from scoring.text.texts import Texts

RUN_SIZE = BATCH_SIZE
RULE = f"checks 1, in runs of {RUN_SIZE}"
"""Stored tallies are kept only while this holds, so raise its number when a check changes."""
_OVERLAP = 2 * drift.REACH
"""A run is read with this many lines before it, since a line's votes depend on its neighbours."""


@dataclass(frozen=True)
class Tally:
    reference_counts: Array
    """For each segment."""
    votes: Array
    """On drift, for each step and segment."""
    blank: Array
    """For each run of segments, as are the rest."""
    copied: Array
    marked: Array
    """For each kind of leftover, the segments that have it in the output and in a reference."""

    @classmethod
    def of(cls, testset: TestSet, hypotheses: Lines) -> Self:
        runs = len(_runs(testset))
        tally = cls(
            reference_counts=np.zeros(testset.size, np.int16),
            votes=np.zeros((len(drift.STEPS), testset.size), np.int8),
            blank=np.zeros(runs, int),
            copied=np.zeros(runs, int),
            marked=np.zeros((runs, len(leftovers.LEFTOVERS), 2), int),
        )
        for run in range(runs):
            tally._count(testset, hypotheses, run)
        return tally

    def recount(self, testset: TestSet, hypotheses: Lines, corrected: Array) -> None:
        """After the references have changed at these positions."""
        last_affected = np.minimum(corrected + _OVERLAP, testset.size - 1)
        for run in np.union1d(corrected // RUN_SIZE, last_affected // RUN_SIZE):
            self._count(testset, hypotheses, run)

    def findings(self) -> Findings:
        size = len(self.reference_counts)
        return Findings(
            segments=size,
            blank=int(self.blank.sum()),
            copied=int(self.copied.sum()),
            drift=drift.first_drift(self.votes),
            leftovers=leftovers.notable(self.marked.sum(axis=0), size),
        )

    def _count(self, testset: TestSet, hypotheses: Lines, run: int) -> None:
        positions = _runs(testset)[run]
        own = slice(run * RUN_SIZE - positions[0], None)
        output = testset.read(hypotheses, positions)
        references = testset.read_references(positions)
        sources = [] if testset.sources is None else [testset.read(testset.sources, positions)]

        self.reference_counts[positions] = sum(texts.present for texts in references)
        wanted = np.any([texts.present for texts in [*references, *sources]], axis=0)
        self.blank[run] = (wanted & ~output.present)[own].sum()
        if sources:
            self.copied[run] = sum(_copies(output, sources[0], references)[own])
        guides = references or sources
        self.marked[run] = leftovers.count(output.lines[own], [one.lines[own] for one in guides])

        # The lines at each end lack neighbours here, and get their votes from the run beside.
        start = drift.REACH if run else 0
        stop = None if positions[-1] == testset.size - 1 else -drift.REACH
        self.votes[:, positions[start:stop]] = drift.votes_of(output, guides[0])[:, start:stop]


def inspect(testset: TestSet, hypotheses: Lines) -> Findings:
    return Tally.of(testset, hypotheses).findings()


def _runs(testset: TestSet) -> list[Array]:
    def positions_from(start: int) -> Array:
        return np.arange(max(start - _OVERLAP, 0), min(start + RUN_SIZE, testset.size))

    starts = range(0, testset.size, RUN_SIZE)
    return testset.shared(Tally, lambda: list(map(positions_from, starts)))


def _copies(output: Texts, sources: Texts, references: list[Texts]) -> list[bool]:
    rows = zip(output.lines, sources.lines, *(texts.lines for texts in references), strict=True)
    return [is_untranslated(line, source, wanted) for line, source, *wanted in rows]
