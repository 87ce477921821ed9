"""Estimates an interpolated modified Kneser-Ney model (Chen and Goodman, 1998), as lmplz does."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError

MARKERS = ("<unk>", "<s>", "</s>")
BEGIN = 1
END = 2
MAX_WORDS = 50_000_000
FIXED_DISCOUNTS = (0.5, 1.0, 1.5)
"""For text too small or too odd to estimate them from."""


@dataclass
class Order:
    """The distinct n-grams of one length."""

    ends: Array
    """Where in the text each one ends, once."""
    contexts: Array
    """Each without its last word, as an index into the order below."""
    suffixes: Array
    """Each without its first word."""
    counts: Array


@dataclass
class Estimate:
    vocabulary: list[str]
    text: Array
    """Word numbers. It opens with the vocabulary, so that every word occurs in it."""
    ends: list[Array]
    probabilities: list[Array]
    backoffs: list[Array]
    discounts: list[tuple[float, ...]]


def estimate(lines: Iterable[str], order: int = 5) -> Estimate:
    """From lines whose tokens are separated by spaces."""
    vocabulary, text = _numbered(lines)
    orders = list(_count(text, len(vocabulary), order))
    _adjust(orders, text)
    model = Estimate(vocabulary, text, [], [], [], [])
    below = np.array([1 / (len(vocabulary) - 1)])  # <s> is never predicted
    while orders:
        below = _interpolate(model, orders.pop(0), below)
    model.backoffs = [*model.backoffs[1:], np.empty(0, np.float32)]
    return model


def _numbered(lines: Iterable[str]) -> tuple[list[str], Array]:
    numbers: dict[str, int] = defaultdict(count(len(MARKERS)).__next__)
    text = array("i")
    for line in lines:
        text.append(BEGIN)
        text.extend(map(numbers.__getitem__, line.split()))
        text.append(END)
        if len(text) > MAX_WORDS:
            raise InputError(f"A language model can be made from {MAX_WORDS:,} words at most.")
    if not numbers.keys().isdisjoint(MARKERS):
        raise InputError(f"Language-model text cannot hold the words {', '.join(MARKERS)}.")
    if not numbers:
        raise InputError("There is no text to make a language model from.")
    vocabulary = [*MARKERS, *numbers]
    return vocabulary, np.concatenate([np.arange(len(vocabulary), dtype=np.int32), text])


def _count(text: Array, words: int, highest: int) -> Iterator[Order]:
    """An n-gram is the number of the one before it and a word, so each order needs one sort."""
    nothing = np.zeros(words, np.int32)
    yield Order(np.arange(words, dtype=np.int32), nothing, nothing, np.zeros(words, np.int64))
    ending_here = text.copy()
    places = np.arange(words, len(text), dtype=np.int32)
    for length in range(2, highest + 1):
        places = places[text[places - (length - 2)] != BEGIN]
        if not len(places):
            return
        keys = ending_here[places - 1].astype(np.int64) * words + text[places]
        _, first, numbers, counts = np.unique(keys, True, True, True)
        ends = places[first]
        yield Order(ends, ending_here[ends - 1], ending_here[ends], counts.astype(np.int32))
        ending_here[places] = numbers


def _adjust(orders: list[Order], text: Array) -> None:
    """Below the highest order, count the different words before an n-gram, if any can be there."""
    for length, (order, above) in enumerate(zip(orders, orders[1:], strict=False), 1):  # noqa: RUF007
        before = np.bincount(above.suffixes, minlength=len(order.ends)).astype(np.int32)
        order.counts = np.where(text[order.ends - (length - 1)] == BEGIN, order.counts, before)


def _discounts(counts: Array) -> tuple[float, ...]:
    seen = np.bincount(np.minimum(counts, 5), minlength=6)
    if not seen[1:5].all():
        return FIXED_DISCOUNTS
    y = seen[1] / (seen[1] + 2 * seen[2])
    found = tuple(float(k - (k + 1) * y * seen[k + 1] / seen[k]) for k in (1, 2, 3))
    return found if min(found) > 0 else FIXED_DISCOUNTS


def _interpolate(model: Estimate, order: Order, below: Array) -> Array:
    discounts = _discounts(order.counts)
    taken = np.array([0, *discounts])[np.minimum(order.counts, 3)]
    totals = np.bincount(order.contexts, order.counts, len(below))
    spare = ratio(np.bincount(order.contexts, taken, len(below)), totals)
    probabilities = (order.counts - taken) / totals[order.contexts]
    probabilities += spare[order.contexts] * below[order.suffixes]
    model.ends.append(order.ends)
    model.probabilities.append(np.log10(probabilities).astype(np.float32))
    model.backoffs.append(np.log10(np.where(totals > 0, spare, 1)).astype(np.float32))
    model.discounts.append(discounts)
    return np.asarray(probabilities)
