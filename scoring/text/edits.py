"""TER's edit count, compiled: a greedy search for block shifts over a banded edit distance.

The limits and tie-breaks are Tercom's as sacrebleu has them, since they change the score. A shift
alters only a few rows of the distance table, so a candidate is priced from the stored rows before
it and those of the mirrored table after it.
"""

import math

import numpy as np
from numba import njit, uint64

from scoring.arrays import Array

_BAND = 25
_MAX_BLOCK = 10
_MAX_DISTANCE = 50
_MAX_CANDIDATES = 1000
_UNREACHABLE = 1 << 29


@njit(inline="always")
def _band(rows: int, columns: int) -> tuple[Array, int]:
    """Each row's first and past-last column, and the width that a stored row needs."""
    slope = columns / rows
    reach = math.ceil(slope / 2 + _BAND) if slope / 2 > _BAND else _BAND
    band = np.empty((rows + 1, 2), np.int64)
    for row in range(1, rows + 1):
        diagonal = math.floor(row * slope)
        band[row, 0] = max(0, diagonal - reach)
        band[row, 1] = min(columns + 1, diagonal + reach)
    band[0, 0] = max(0, band[1, 0] - 1)
    band[0, 1] = band[1, 1]
    return band, min(columns, 2 * reach + math.ceil(slope)) + 4


@njit(inline="always")
def _fill_row(
    table: Array, above: int, below: int, band: Array, row: int, word: np.uint64, ref: Array
) -> None:
    """Work out the distances of `row` at `table[below]`, from those at `table[above]`.

    A stored row starts with one unreachable cell, and is unreachable past its band.
    """
    first = band[row, 0]
    stop = band[row, 1]
    lag = first - band[row - 1, 0]
    left = _UNREACHABLE
    diagonal = table[above, lag]
    for column in range(first, stop):
        cell = uint64(column - first + 1)
        up = table[uint64(above), cell + uint64(lag)]
        differs = word != ref[uint64(max(column - 1, 0))]
        left = min(min(diagonal + differs, up + 1), left + 1)
        table[uint64(below), cell] = left
        diagonal = up
    for rest in range(stop - first + 1, table.shape[1]):
        table[uint64(below), uint64(rest)] = _UNREACHABLE


@njit(cache=True)
def _fill_table(table: Array, band: Array, hyp: Array, ref: Array, rows: int) -> None:
    for column in range(band[0, 0], band[0, 1]):
        table[0, column - band[0, 0] + 1] = column
    for row in range(1, rows + 1):
        _fill_row(table, row - 1, row, band, row, hyp[row - 1], ref)


@njit(inline="always")
def _cell(table: Array, band: Array, row: int, column: int) -> int:
    return int(table[row, column - band[row, 0] + 1])


@njit(cache=True)
def _align(table: Array, band: Array, hyp: Array, ref: Array) -> tuple[Array, Array, Array]:
    """Which words on each side are wrong, and the hypothesis position after each reference word."""
    hyp_wrong = np.ones(len(hyp), np.bool_)
    ref_wrong = np.ones(len(ref), np.bool_)
    after = np.zeros(len(ref) + 1, np.int64)
    row = len(hyp)
    column = len(ref)
    while row > 0 and column > 0:
        cost = _cell(table, band, row, column)
        same = hyp[row - 1] == ref[column - 1]
        after[column] = row
        if cost == _cell(table, band, row - 1, column - 1) + (0 if same else 1):
            row -= 1
            column -= 1
            hyp_wrong[row] = ref_wrong[column] = not same
        elif cost == _cell(table, band, row - 1, column) + 1:
            row -= 1
        else:
            column -= 1
    return hyp_wrong, ref_wrong, after


@njit(inline="always")
def _window(start: int, size: int, target: int, length: int) -> tuple[int, int, int]:
    """A shift as a rotation: the words from `first` to `stop` are made to begin at `pivot`."""
    if target < start:
        return target, start, start + size
    return start, start + size, target if target > start + size else min(target + size, length)


@njit(inline="always")
def _shifted_cost(
    ahead: Array, behind: Array, band: Array, hyp: Array, ref: Array, window: tuple[int, int, int]
) -> int:
    first, pivot, stop = window
    above = first
    source = pivot
    for row in range(first + 1, stop + 1):
        if source == stop:
            source = first
        below = len(hyp) + 1 + (row & 1)  # the two spare rows
        _fill_row(ahead, above, below, band, row, hyp[source], ref)
        above = below
        source = source + 1
    cost = _UNREACHABLE
    cells = band[stop, 1] - band[stop, 0]
    for cell in range(cells):
        rest = behind[uint64(len(hyp) - stop), uint64(cells - cell)]
        cost = min(cost, ahead[uint64(above), uint64(cell + 1)] + rest)
    return cost


@njit(cache=True)
def _candidates(
    ahead: Array, band: Array, hyp: Array, ref: Array, found: Array, budget: int
) -> int:
    """List shifts as (start, size, target), stopping once there are `budget` of them."""
    hyp_wrong, ref_wrong, after = _align(ahead, band, hyp, ref)
    count = 0
    for start in range(len(hyp)):
        for at in range(max(0, start - _MAX_DISTANCE), min(len(ref), start + _MAX_DISTANCE + 1)):
            fixes_hyp = fixes_ref = False
            for size in range(1, min(_MAX_BLOCK, len(hyp) - start, len(ref) - at) + 1):
                if hyp[start + size - 1] != ref[at + size - 1]:
                    break
                fixes_hyp |= hyp_wrong[start + size - 1]
                fixes_ref |= ref_wrong[at + size - 1]
                if not (fixes_hyp and fixes_ref) or start < after[at + 1] <= start + size:
                    continue
                for column in range(at, at + size + 1):
                    if column == at or after[column] != after[column - 1]:
                        found[count, 0] = start
                        found[count, 1] = size
                        found[count, 2] = after[column]
                        count += 1
                if count >= budget:
                    return count
    return count


@njit(cache=True)
def _best_shift(
    ahead: Array, behind: Array, band: Array, hyp: Array, ref: Array, shifts: Array
) -> tuple[int, tuple[int, int, int]]:
    """The cheapest shift; of equals the longest, then the earliest by source, then by target."""
    best = (_UNREACHABLE, 0, 0, 0)
    chosen = (0, 0, 0)
    for index in range(len(shifts)):
        start = shifts[index, 0]
        size = shifts[index, 1]
        target = shifts[index, 2]
        window = _window(start, size, target, len(hyp))
        rank = (_shifted_cost(ahead, behind, band, hyp, ref, window), -size, start, target)
        if rank < best:
            best = rank
            chosen = window
    return best[0], chosen


@njit(inline="always")
def _rotate(words: Array, window: tuple[int, int, int]) -> None:
    first, pivot, stop = window
    before = words.copy()
    for at in range(stop - first):
        words[first + at] = before[first + (at + pivot - first) % (stop - first)]


@njit(cache=True)
def _line_edits(hyp: Array, ref: Array, found: Array) -> int:
    band, width = _band(len(hyp), len(ref))
    mirrored_band = len(ref) + 1 - band[::-1, ::-1].copy()
    mirrored_ref = ref[::-1].copy()
    ahead = np.full((len(hyp) + 3, width), _UNREACHABLE, np.int32)
    behind = ahead.copy()
    shifts = 0
    budget = _MAX_CANDIDATES
    while True:
        _fill_table(ahead, band, hyp, ref, len(hyp))
        distance = _cell(ahead, band, len(hyp), len(ref))
        count = _candidates(ahead, band, hyp, ref, found, budget)
        budget -= count
        if count == 0 or budget <= 0:
            return shifts + distance
        _fill_table(behind, mirrored_band, hyp[::-1].copy(), mirrored_ref, len(hyp) - 1)
        cost, window = _best_shift(ahead, behind, band, hyp, ref, found[:count])
        if cost >= distance:
            return shifts + distance
        _rotate(hyp, window)
        shifts += 1


@njit(cache=True, nogil=True)
def count_edits(hyp: Array, hyp_offsets: Array, ref: Array, ref_offsets: Array) -> Array:
    """The insertions, deletions, substitutions and shifts from each line to its reference."""
    edits = np.empty(len(hyp_offsets) - 1, np.int64)
    found = np.empty((_MAX_CANDIDATES + _MAX_BLOCK + 1, 3), np.int64)
    for line in range(len(edits)):
        words = hyp[hyp_offsets[line] : hyp_offsets[line + 1]].copy()
        wanted = ref[ref_offsets[line] : ref_offsets[line + 1]]
        both = len(words) > 0 and len(wanted) > 0
        edits[line] = _line_edits(words, wanted, found) if both else len(words) + len(wanted)
    return edits
