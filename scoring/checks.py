"""Faults in a system's output that a score alone would not name."""

from dataclasses import dataclass, field

import numpy as np

from scoring.arrays import Array, offsets_of, ratio
from scoring.testset import BATCH_SIZE, Lines, TestSet
from scoring.text.leftovers import Leftover, LeftoverCounts, leftover_warnings
from scoring.text.matching import ngram_matches
from scoring.text.texts import Texts
from scoring.text.tokenisers import PLAIN_WORDS, Tokens

_STEPS = (1, -1, 2, -2)
_REACH = max(_STEPS)
# In points of word overlap. One line's vote is capped, and each pays a toll, so that it takes a
# run of about five lines, and scattered coincidences do not add up.
_STRONGEST_VOTE = 30
_TOLL = 4
_DRIFT_EVIDENCE = 120


@dataclass(frozen=True)
class Findings:
    segments: int
    blank: int
    copied: int
    """Segments that repeat the source where no reference does."""
    drift: tuple[int, int] | None
    """The first line, from 1, that is out of step, and by how many lines it is early."""
    leftovers: dict[Leftover, int] = field(default_factory=dict)
    """Marks of tokenising or escaping that the references lack, and the segments with each."""

    @property
    def untranslated(self) -> bool:
        return self.copied > (self.segments - self.blank) / 2

    def warnings(self) -> list[str]:
        found = []
        if self.untranslated:
            found.append(
                f"Untranslated: {self.copied:,} of {self.segments:,} segments copy the source."
            )
        if self.blank:
            found.append(f"Blank translations: {self.blank:,} of {self.segments:,}. They score 0.")
        if self.drift:
            line, step = self.drift
            cause = "missing" if step > 0 else "extra"
            found.append(
                f"The output is out of step from about line {line:,}: "
                f"{'a line is' if abs(step) == 1 else 'two lines are'} probably {cause} there."
            )
        return found + leftover_warnings(self.leftovers, self.segments)


def inspect(testset: TestSet, hypotheses: Lines) -> Findings:
    blank = copied = 0
    leftovers = LeftoverCounts()
    votes = np.zeros((len(_STEPS), testset.size), np.int8)
    for positions in testset.shared(inspect, lambda: _overlapping_runs(testset.size)):
        fresh = slice(2 * _REACH if positions[0] else 0, None)
        output, references = testset.read(hypotheses, positions), testset.read_references(positions)
        sources = None if testset.sources is None else testset.read(testset.sources, positions)
        wanted = np.any([texts.present for texts in [*references, sources] if texts], axis=0)
        blank += int((wanted & ~output.present)[fresh].sum())
        if sources:
            copied += sum(_copies(output, sources, references)[fresh])
        if guides := references or ([sources] if sources else []):
            leftovers.add(output.lines[fresh], [texts.lines[fresh] for texts in guides])
            new = slice(_REACH if positions[0] else 0, None)
            votes[:, positions[new]] = _drift_votes(output, guides[0])[:, new]
    return Findings(testset.size, blank, copied, _drift(votes), leftovers.notable(testset.size))


def _overlapping_runs(size: int) -> list[Array]:
    starts = range(0, size, BATCH_SIZE)
    return [np.arange(max(at - 2 * _REACH, 0), min(at + BATCH_SIZE, size)) for at in starts]


def _copies(output: Texts, sources: Texts, references: list[Texts]) -> list[bool]:
    rows = zip(output.lines, sources.lines, *(texts.lines for texts in references), strict=True)
    return [
        "" != line.strip() == source.strip() and line.strip() not in map(str.strip, wanted)
        for line, source, *wanted in rows
    ]


def _drift_votes(output: Texts, guide: Texts) -> Array:
    """For each step and line, how much better it fits the line that far on than its own."""
    words, wanted = output.lowered.tokens(PLAIN_WORDS), guide.lowered.tokens(PLAIN_WORDS)
    in_place = _overlap(words, wanted)
    votes = np.zeros((len(_STEPS), len(in_place)), np.int8)
    for row, step in zip(votes, _STEPS, strict=True):
        start, stop = max(-step, 0), len(row) - max(step, 0)
        if start < stop:
            moved = _overlap(_lines(words, start, stop), _lines(wanted, start + step, stop + step))
            gain = (moved - in_place[start:stop]) * guide.present[start:stop]
            row[start:stop] = np.minimum(100 * gain, _STRONGEST_VOTE)
    return votes


def _lines(tokens: Tokens, start: int, stop: int) -> Tokens:
    return Tokens(tokens.ids, tokens.offsets[start : stop + 1])


def _overlap(words: Tokens, wanted: Tokens) -> Array:
    return ratio(2 * ngram_matches(words, [wanted], 1)[:, 0], words.lengths + wanted.lengths)


def _drift(votes: Array) -> tuple[int, int] | None:
    """The earliest of the steps' strongest runs of votes."""
    runs = []
    for row, step in zip(votes, _STEPS, strict=True):
        evidence = offsets_of(row - _TOLL)
        strength = evidence - np.minimum.accumulate(evidence)
        end = int(strength.argmax())
        if strength[end] >= _DRIFT_EVIDENCE:
            start = int(np.flatnonzero(strength[:end] == 0)[-1])
            runs.append((start + min(step, 0) + 1, step))
    return min(runs, default=None)
