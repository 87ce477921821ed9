"""Compiled n-gram matching, in time linear in the text.

An n-gram is a 64-bit hash of its token ids, counted in an open-addressed table. Indices are
unsigned so that Numba leaves out its check for negative ones.
"""

import numpy as np
from numba import njit, uint64

from scoring.arrays import Array

_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_ONE = np.uint64(1)


@njit(inline="always")
def _table_bits(entries: int) -> int:
    """A small table is kept nearly empty, since each collision is a mispredicted branch."""
    wanted = max(2 * entries, min(16 * entries, 1 << 13))
    bits = 4
    while 1 << bits < wanted:
        bits += 1
    return bits


@njit(inline="always")
def _slot(table: Array, key: np.uint64, bits: int) -> np.uint64:
    """Where an odd key is, or would go; 0 marks a free slot."""
    slot = key >> uint64(64 - bits)
    # One test for "taken, and by another key": the product with an odd number is never 0.
    while (table[slot] ^ key) * table[slot] != 0:
        slot = (slot + _ONE) & ((_ONE << uint64(bits)) - _ONE)
    return slot


@njit(inline="always")
def _extended(key: np.uint64, token: np.uint64) -> np.uint64:
    return ((((key << uint64(29)) | (key >> uint64(35))) ^ token) * _MULTIPLIER) | _ONE


@njit(inline="always")
def _longest(offsets: Array) -> int:
    longest = 0
    for line in range(len(offsets) - 1):
        longest = max(longest, offsets[line + 1] - offsets[line])
    return longest


@njit(cache=True, nogil=True)
def clipped_matches(
    hyp: Array, hyp_offsets: Array, ref: Array, ref_offsets: Array, matched: Array
) -> Array:
    """Per line and order, how many of the hypothesis's n-grams the reference has, clipped.

    `matched` has a row of flags for each order and a column for each hypothesis token. Passing
    it again with another reference clips each n-gram by its highest count in any of them.
    """
    orders = len(matched)
    counts = np.zeros((len(hyp_offsets) - 1, orders), np.int32)
    table = np.zeros(1 << _table_bits(_longest(ref_offsets)), np.uint64)
    unused = np.zeros(len(table), np.int32)
    ref_slots = np.empty(_longest(ref_offsets), np.uint64)
    ref_keys = np.empty(len(ref_slots), np.uint64)
    hyp_keys = np.empty(_longest(hyp_offsets), np.uint64)
    for line in range(len(counts)):
        hyp_start = hyp_offsets[line]
        ref_start = ref_offsets[line]
        hyp_size = hyp_offsets[line + 1] - hyp_start
        ref_size = ref_offsets[line + 1] - ref_start
        bits = _table_bits(ref_size)
        for order in range(min(orders, hyp_size)):
            carry = uint64(0) - uint64(order > 0)  # a unigram starts from an empty key
            for at in range(uint64(max(ref_size - order, 0))):
                key = _extended(ref_keys[at] & carry, ref[uint64(ref_start + order) + at])
                slot = _slot(table, key, bits)
                ref_keys[at] = key
                ref_slots[at] = slot
                table[slot] = key
                unused[slot] += 1
            found = 0
            for at in range(uint64(hyp_size - order)):
                token = uint64(hyp_start + order) + at
                key = _extended(hyp_keys[at] & carry, hyp[token])
                slot = _slot(table, key, bits)
                hit = unused[slot] > 0
                hyp_keys[at] = key
                unused[slot] -= hit
                matched[order, token] |= hit
                found += matched[order, token]
            for at in range(uint64(max(ref_size - order, 0))):
                table[ref_slots[at]] = 0
                unused[ref_slots[at]] = 0
            counts[line, order] = found
            if found == 0:
                break
    return counts


@njit(inline="always")
def _enter(
    ids: Array, depths: Array, order: int, keys: Array, slots: Array, table: Array, bits: int
) -> None:
    """Put each n-gram in the table, and note its slot at its last token."""
    for at in range(len(ids)):
        if depths[at] >= order:
            keys[at] = _extended(keys[at], ids[at - order])
            slots[at] = _slot(table, keys[at], bits)
            table[slots[at]] = keys[at]


@njit(cache=True, nogil=True)
def shared_matches(
    ids: Array, depths: Array, sides: Array, offsets: Array, orders: int
) -> tuple[Array, Array]:
    """Match n-grams between the two sides of each group, such as a document.

    `sides` marks each token as hypothesis (0) or reference (1), and `depths` counts the tokens
    before it in its line. Returns, for each token, the matched share of the n-grams that end
    there, summed over orders, and how often the reference side has its word.
    """
    shares = np.zeros(len(ids))
    in_reference = np.zeros(len(ids), np.int64)
    keys = np.zeros(len(ids), np.uint64)
    slots = np.zeros(len(ids), np.uint64)
    table = np.zeros(1 << _table_bits(_longest(offsets)), np.uint64)
    counts = np.zeros((len(table), 2), np.int32)
    for group in range(len(offsets) - 1):
        start = offsets[group]
        end = offsets[group + 1]
        span = slice(start, end)
        bits = _table_bits(end - start)
        for order in range(orders):
            _enter(ids[span], depths[span], order, keys[span], slots[span], table, bits)
            for at in range(start, end):
                counts[slots[at], sides[at]] += depths[at] >= order
            for at in range(start, end):
                if order == 0:
                    in_reference[at] = counts[slots[at], 1]
                if depths[at] >= order:
                    clipped = min(counts[slots[at], 0], counts[slots[at], 1])
                    shares[at] += clipped / counts[slots[at], sides[at]]
            for at in range(start, end):
                table[slots[at]] = 0
                counts[slots[at], 0] = 0
                counts[slots[at], 1] = 0
    return shares, in_reference
