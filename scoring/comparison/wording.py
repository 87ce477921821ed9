"""Which words and phrases a new version gained, lost and still misses. All take lists of words."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import compress, pairwise
from typing import TypedDict

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics import salience
from scoring.text.tokenisers import WHITESPACE
from scoring.text.words import Phrase, joined, pieces_of

Words = Sequence[list[str]]
SHOWN = 15
FREQUENCIES = {"1": 1, "2": 2, "3-4": 3, "5-9": 5, "10-99": 10, "100+": 100}
_LONGEST_DIFF = 2000  # pieces; difflib is quadratic


class Count(TypedDict):
    text: str
    count: int


class Piece(TypedDict):
    text: str
    changed: bool


def _ngrams(words: list[str]) -> set[Phrase]:
    return {
        *zip(words),
        *pairwise(words),
        *zip(words, words[1:], words[2:], strict=False),
    }


def gained_and_lost(references: Words, old: Words, new: Words) -> tuple[list[Count], list[Count]]:
    """Reference n-grams of up to three words, by the net number of segments that have them."""
    gained = Counter[Phrase]()
    lost = Counter[Phrase]()
    for wanted, before, after in zip(references, old, new, strict=True):
        if before != after:
            right = _ngrams(wanted)
            had = right & _ngrams(before)
            has = right & _ngrams(after)
            gained.update(has - had)
            lost.update(had - has)
    return _top(gained - lost), _top(lost - gained)


def _top(counts: Counter[Phrase]) -> list[Count]:
    ordered = sorted(counts.items(), key=lambda pair: (-pair[1], -len(pair[0]), pair[0]))
    return [{"text": joined(phrase), "count": count} for phrase, count in ordered[:SHOWN]]


def _frequencies(references: Words) -> tuple[Counter[str], Array]:
    """Each word's count, and its place among `FREQUENCIES`."""
    frequency = Counter(word for words in references for word in words)
    bands = np.searchsorted(list(FREQUENCIES.values()), list(frequency.values()), "right") - 1
    return frequency, bands


def words_of_frequency(references: Words, band: str) -> set[str]:
    frequency, bands = _frequencies(references)
    return set(compress(frequency, bands == list(FREQUENCIES).index(band)))


def accuracy_by_frequency(
    references: Words, outputs: Sequence[Words]
) -> dict[str, tuple[int, list[float]]]:
    """By a word's frequency in the references: its occurrences, and each output's F-measure."""
    frequency, bands = _frequencies(references)

    def by_band(counts: Counter[str]) -> Array:
        return np.bincount(bands, [counts[word] for word in frequency], len(FREQUENCIES))

    wanted = by_band(frequency)
    scores = []
    for output in outputs:
        offered = by_band(Counter(word for words in output for word in words))
        matched = wanted - by_band(
            Counter(w for pair in zip(references, output, strict=True) for w in _unmatched(*pair))
        )
        scores.append(100 * ratio(2 * matched, wanted + offered))
    rows = zip(FREQUENCIES, wanted, np.transpose(scores), strict=True)
    return {band: (int(count), row.tolist()) for band, count, row in rows if count}


def _unmatched(wanted: list[str], output: list[str]) -> list[str]:
    left = Counter(output)
    missed = []
    for word in wanted:
        if left.get(word):
            left[word] -= 1
        else:
            missed.append(word)
    return missed


def missed_salient_words(references: Words, output: Words, documents: Sequence[int]) -> list[Count]:
    """Reference words that a document's translation lacks altogether, by their LTV weight in all.

    A word that is missed only once is more likely a free choice of words than a missing term.
    """
    wanted: dict[int, Counter[str]] = {}
    offered: dict[int, set[str]] = {}
    for reference, words, document in zip(references, output, documents, strict=True):
        wanted.setdefault(document, Counter()).update(reference)
        offered.setdefault(document, set()).update(words)
    bags = [(bag, bag.total()) for bag in wanted.values()]
    rows = [(word, n, d, size) for d, (bag, size) in enumerate(bags) for word, n in bag.items()]
    if not rows:
        return []
    words, counts, owners, sizes = (list(column) for column in zip(*rows, strict=True))
    ids = WHITESPACE(words).ids
    corpus = salience.from_documents([(np.repeat(ids, counts), np.repeat(owners, counts))])
    weights = corpus.weights(ids, np.array(counts), np.array(sizes)).tolist()
    has = list(offered.values())
    missed = Counter[str]()
    weight = dict.fromkeys(words, 0.0)
    for word, count, owner, salient in zip(words, counts, owners, weights, strict=True):
        if (
            word not in has[owner]
            and (salient > 1 or (len(wanted) < 4 and len(word) > 3))
            and not word.isdigit()
        ):
            missed[word] += count
            weight[word] += count * salient
    ordered = sorted(
        (word for word in missed if missed[word] > 1), key=lambda word: (-weight[word], word)
    )
    return [{"text": word, "count": missed[word]} for word in ordered[:SHOWN]]


def differences(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Both texts in runs, with the words marked that the other lacks."""
    before = pieces_of(old)
    after = pieces_of(new)
    if len(before) + len(after) > _LONGEST_DIFF:
        return [{"text": old, "changed": True}], [{"text": new, "changed": True}]
    steps = SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes()
    return (
        [
            {"text": "".join(before[a:b]), "changed": step != "equal"}
            for step, a, b, _, _ in steps
            if a < b
        ],
        [
            {"text": "".join(after[a:b]), "changed": step != "equal"}
            for step, _, _, a, b in steps
            if a < b
        ],
    )
