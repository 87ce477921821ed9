"""The compiled pass from code points to token ids."""

import numpy as np
from numba import njit, uint64

from scoring.arrays import Array
from scoring.text.kinds import ALONE, DASH, EDGE, POINT, SPACE, UNSEEN, WORD

_SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@njit(inline="always")
def _is_digit(code: int) -> bool:
    return ord("0") <= code <= ord("9")


@njit(inline="always")
def _splits_off_edge(codes: Array, kinds: Array, at: int, start: int, end: int) -> bool:
    """chrF++ splits off a word's last character, or else its first."""
    if at + 1 == end or kinds[codes[at + 1]] == SPACE:
        return True
    if at > start and kinds[codes[at - 1]] != SPACE:
        return False
    while at + 1 < end and kinds[codes[at + 1]] != SPACE:
        at += 1
    return bool(kinds[codes[at]] != EDGE)


@njit(cache=True, nogil=True)
def scan(
    codes: Array, bounds: Array, kinds: Array, padded: bool, ids: Array, lengths: Array
) -> int:
    """Fill `ids` with a 64-bit hash of each token, and `lengths` with each line's token count.

    Returns the number of tokens, or -1 on meeting a character that `kinds` has not seen. `padded`
    says that a line counts as having a space at each end.
    """
    count = 0
    token = _SEED
    for line in range(len(bounds) - 1):
        start = bounds[line] - bounds[0]
        end = bounds[line + 1] - bounds[0]
        before = count
        while start < end and kinds[codes[start]] == SPACE:
            start += 1
        while start < end and kinds[codes[end - 1]] == SPACE:
            end -= 1
        inside_word = False
        claimed = -2
        for at in range(start, end):
            code = codes[uint64(at)]
            kind = kinds[code]
            if kind == UNSEEN:
                return -1
            if kind > ALONE:
                after_digit = at > start and _is_digit(codes[at - 1])
                if kind == POINT:
                    # 13a's pattern consumes the character before a point, so in a run of
                    # points it claims only every other one.
                    if not after_digit and claimed != at - 1 and (padded or at > start):
                        claimed = at
                    before_text = not _is_digit(codes[at + 1]) if at + 1 < end else padded
                    alone = claimed == at or before_text
                elif kind == DASH:
                    alone = after_digit
                else:
                    alone = _splits_off_edge(codes, kinds, at, start, end)
                kind = np.uint8(ALONE if alone else WORD)
            # Arithmetic instead of branches: word boundaries are too irregular to predict.
            continues = inside_word & (kind == WORD)
            history = ((token << uint64(23)) | (token >> uint64(41))) & (
                uint64(0) - uint64(continues)
            )
            token = (history ^ _SEED ^ uint64(code)) * _MULTIPLIER
            ids[uint64(count - continues)] = token
            count += (kind != SPACE) & (not continues)
            inside_word = kind == WORD
        lengths[line] = count - before
    return count
