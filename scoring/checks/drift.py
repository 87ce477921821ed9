"""Whether an output has lost or gained a line, and is out of step from there on."""

import numpy as np

from scoring.arrays import Array, offsets_of, ratio
from scoring.text.matching import ngram_matches
from scoring.text.texts import Texts
from scoring.text.tokenisers import PLAIN_WORDS, Tokens

STEPS = (1, -1, 2, -2)
REACH = max(STEPS)
# In points of word overlap. One line's vote is capped, and each pays a toll, so that it takes a
# run of about five lines, and scattered coincidences do not add up.
_STRONGEST_VOTE = 30
_TOLL = 4
_DRIFT_EVIDENCE = 120


def votes_of(output: Texts, guide: Texts) -> Array:
    """For each step and line, how much better it fits the line that far on than its own."""
    words = output.lowered.tokens(PLAIN_WORDS)
    wanted = guide.lowered.tokens(PLAIN_WORDS)
    in_place = _overlap(words, wanted)
    votes = np.zeros((len(STEPS), len(in_place)), np.int8)
    for row, step in zip(votes, STEPS, strict=True):
        start = max(-step, 0)
        stop = len(row) - max(step, 0)
        if start < stop:
            moved = _overlap(_lines(words, start, stop), _lines(wanted, start + step, stop + step))
            gain = np.where(guide.present[start:stop], moved - in_place[start:stop], 0)
            row[start:stop] = np.minimum(100 * gain, _STRONGEST_VOTE)
    return votes


def _lines(tokens: Tokens, start: int, stop: int) -> Tokens:
    return Tokens(tokens.ids, tokens.offsets[start : stop + 1])


def _overlap(words: Tokens, wanted: Tokens) -> Array:
    return ratio(2 * ngram_matches(words, [wanted], 1)[:, 0], words.lengths + wanted.lengths)


def first_drift(votes: Array) -> tuple[int, int] | None:
    """The earliest of the steps' strongest runs of votes."""
    runs = []
    for row, step in zip(votes, STEPS, strict=True):
        evidence = offsets_of(row - _TOLL)
        strength = evidence - np.minimum.accumulate(evidence)
        end = int(strength.argmax())
        if strength[end] >= _DRIFT_EVIDENCE:
            start = int(np.flatnonzero(strength[:end] == 0)[-1])
            runs.append((start + min(step, 0) + 1, step))
    return min(runs, default=None)
