"""N-gram counts and matches of tokenised lines."""

from collections.abc import Iterable

import numpy as np

from scoring.arrays import Array
from scoring.text.tokenisers import Tokens


def ngram_counts(tokens: Tokens, orders: int) -> Array:
    """How many n-grams of each order each line has."""
    return np.maximum(tokens.lengths[:, None] - np.arange(orders), 0)


def ngram_matches(hypotheses: Tokens, references: Iterable[Tokens], orders: int) -> Array:
    """Each line's matches by order, clipped by an n-gram's highest count in any reference."""
    from scoring.text.ngrams import clipped_matches

    matched = np.zeros((orders, len(hypotheses.ids)), np.uint8)
    return [clipped_matches(*hypotheses, *reference, matched) for reference in references][-1]


def matched_tokens(hypotheses: Tokens, reference: Tokens, orders: int) -> Array:
    """By order and token, whether the n-gram that ends there is matched."""
    from scoring.text.ngrams import clipped_matches

    matched = np.zeros((orders, len(hypotheses.ids)), np.uint8)
    clipped_matches(*hypotheses, *reference, matched)
    return matched
