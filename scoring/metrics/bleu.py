"""BLEU (Papineni et al., 2002), with sacrebleu's defaults."""

from typing import ClassVar

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Metric, sacrebleu_version
from scoring.metrics.declarations import Setting
from scoring.testset import Batch, TestSet
from scoring.text.languages import default_tokeniser
from scoring.text.matching import ngram_counts, ngram_matches
from scoring.text.texts import Texts
from scoring.text.tokenisers import Tokeniser, Tokens, bleu_tokeniser

ORDERS = 4


class Bleu(Metric):
    """Statistics: hypothesis length, reference length, matches by order, n-grams by order."""

    name = "bleu"
    label = "BLEU"
    is_per_segment = True
    description = "Word sequences shared with the reference, with a penalty for short output."
    accepts: ClassVar = {
        "tokeniser": Setting(str, "One of sacrebleu's, in place of the corpus's."),
        "lowercase": Setting(bool, "Whether case is ignored, in place of the corpus's choice."),
    }

    @property
    def tokeniser(self) -> Tokeniser:
        return bleu_tokeniser(self.options.tokeniser or default_tokeniser(self.options.language))

    def settings(self) -> dict[str, str]:
        return {
            "case": "lc" if self.options.lowercase else "mixed",
            "eff": "no",
            "tok": self.tokeniser.signature,
            "smooth": "exp",
            "version": sacrebleu_version(),
        }

    def check(self, testset: TestSet) -> None:
        if not self.options.tokeniser:
            testset.require_language_if_unspaced()

    def notes(self, testset: TestSet) -> list[str]:
        for positions in testset.batches:
            for reference in testset.read_references(positions):
                if (self.tokens(reference).lengths >= ORDERS).any():
                    return []
        return [
            "The text is too short for BLEU: no reference has four tokens, so there are no "
            "4-grams, and even a perfect translation scores 0. Use chrF."
        ]

    def statistics(self, batch: Batch) -> Array:
        hypotheses = self.tokens(batch.hypotheses)
        references = [self.tokens(reference) for reference in batch.references]
        lengths = np.array([reference.lengths for reference in references])
        # Of two equally close references the shorter counts.
        excess = lengths - hypotheses.lengths
        distance = np.where(excess > 0, excess + 0.5, -excess)
        closest = np.where(batch.present, distance, np.inf).argmin(axis=0)
        return np.column_stack(
            [
                hypotheses.lengths,
                lengths[closest, np.arange(len(closest))],
                ngram_matches(hypotheses, references, ORDERS),
                ngram_counts(hypotheses, ORDERS),
            ]
        )

    def tokens(self, texts: Texts) -> Tokens:
        return (texts.lowered if self.options.lowercase else texts).tokens(self.tokeniser)

    def score(self, totals: Array) -> Array:
        return np.where(totals[..., -1] > 0, self.segment_score(totals), 0.0)

    def segment_score(self, statistics: Array) -> Array:
        """BLEU over the orders that the hypothesis is long enough to have."""
        length = statistics[..., 0]
        wanted = statistics[..., 1]
        matches = statistics[..., 2 : 2 + ORDERS]
        ngrams = statistics[..., 2 + ORDERS :]
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        logs = np.log(np.where(ngrams > 0, ratio(smoothed, ngrams), 1.0))
        precision = ratio(logs.sum(axis=-1), (ngrams > 0).sum(axis=-1))
        brevity = np.minimum(0.0, 1.0 - ratio(wanted, length))
        return np.where(matches[..., 0] > 0, 100 * np.exp(precision + brevity), 0.0)
