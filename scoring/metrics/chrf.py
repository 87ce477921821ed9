"""chrF and chrF++ (Popović, 2015 and 2017), with sacrebleu's defaults."""

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Metric, sacrebleu_version
from scoring.testset import Batch
from scoring.text.matching import ngram_counts, ngram_matches
from scoring.text.tokenisers import CHARACTERS, CHRF_WORDS, Tokeniser

CHARACTER_ORDERS = 6
RECALL_WEIGHT = 4  # beta squared


class Chrf(Metric):
    """Statistics, for each order: hypothesis n-grams, reference n-grams, matches."""

    name = "chrf"
    label = "chrF"
    is_per_segment = True
    description = "Character sequences shared with the reference; forgiving of word endings."
    word_orders = 0

    def settings(self) -> dict[str, str]:
        return {
            "case": "mixed",
            "eff": "yes",
            "nc": str(CHARACTER_ORDERS),
            "nw": str(self.word_orders),
            "space": "no",
            "version": sacrebleu_version(),
        }

    def statistics(self, batch: Batch) -> Array:
        counts = batch.shared(Chrf, lambda: _counts(batch, CHARACTERS, CHARACTER_ORDERS))
        if self.word_orders:
            counts = np.concatenate([counts, _counts(batch, CHRF_WORDS, self.word_orders)], axis=-1)
        if len(counts) == 1:
            return np.asarray(counts[0])
        best = np.where(batch.present, self.score(counts), -1.0).argmax(axis=0)
        return np.asarray(counts[best, np.arange(len(best))])

    def score(self, totals: Array) -> Array:
        hypothesis = totals[..., 0::3]
        reference = totals[..., 1::3]
        matches = totals[..., 2::3]
        orders = ((hypothesis > 0) & (reference > 0)).sum(axis=-1)
        # Summed one by one, as sacrebleu does, so that references tie exactly where they do there.
        precision = ratio(ratio(matches, hypothesis).cumsum(axis=-1)[..., -1], orders)
        recall = ratio(ratio(matches, reference).cumsum(axis=-1)[..., -1], orders)
        weighted = (1 + RECALL_WEIGHT) * precision * recall
        return 100 * ratio(weighted, RECALL_WEIGHT * precision + recall)


class ChrfPlusPlus(Chrf):
    name = "chrf++"
    label = "chrF++"
    description = "chrF with words and word pairs added, so that word order counts for more."
    word_orders = 2


def _counts(batch: Batch, tokeniser: Tokeniser, orders: int) -> Array:
    """The statistics of each segment against each reference."""
    hypotheses = batch.hypotheses.tokens(tokeniser)
    offered = ngram_counts(hypotheses, orders)
    counts = np.empty((len(batch.references), len(offered), 3 * orders), np.int32)
    for row, texts in zip(counts, batch.references, strict=True):
        reference = texts.tokens(tokeniser)
        wanted = ngram_counts(reference, orders)
        row[:, 0::3] = np.where(wanted > 0, offered, 0)
        row[:, 1::3] = wanted
        row[:, 2::3] = ngram_matches(hypotheses, [reference], orders)
    return counts
