"""LTV (Babych, 2004): n-gram precision, recall and F, weighted by the salience of words."""

from typing import ClassVar

import numpy as np

from scoring.arrays import Array, offsets_of, ratio, sum_by
from scoring.metrics import salience
from scoring.metrics.base import Metric
from scoring.testset import Batch, TestSet
from scoring.text.tokenisers import PLAIN_WORDS, WHITESPACE, Tokeniser, Tokens

ORDERS = 4
TOO_FEW_DOCUMENTS = 3
HYPOTHESIS = 0
REFERENCE = 1


class _Ltv(Metric):
    """Statistics: a segment's matched and whole weight, as shares of its document's weight.

    A document's shares add up to its score and to 1, so any sum of whole documents gives their
    mean score, and segments can still be resampled.
    """

    sides: ClassVar[list[int]]

    @property
    def tokeniser(self) -> Tokeniser:
        return WHITESPACE if self.options.tokeniser == "none" else PLAIN_WORDS

    def settings(self) -> dict[str, str]:
        background = self.options.background
        return {
            "case": "lc",
            "tok": self.tokeniser.signature,
            "n": str(ORDERS),
            "weights": f"table-{background.digest}" if background else "references",
            "refs": "best-f",
            "clip": "document-even",
            "ltv": "1",
        }

    def notes(self, testset: TestSet) -> list[str]:
        if self.options.background or len(testset.document_names) > TOO_FEW_DOCUMENTS:
            return []
        return [
            "With three or fewer documents and no background table, LTV's weights are all about 1."
        ]

    def statistics(self, batch: Batch) -> Array:
        documents = batch.testset.documents[batch.positions]
        documents = documents - documents[0]
        weights = batch.shared(_Ltv, lambda: self._against_best_reference(batch, documents))
        statistics = weights[:, self.sides].sum(axis=1)
        # A document with an empty side scores 0, and must still count as one document.
        empty = np.bincount(documents, statistics[:, 1])[documents] == 0
        statistics[empty, 1] = batch.scored[empty]
        return ratio(statistics, np.bincount(documents, statistics[:, 1])[documents, None])

    def score(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def _against_best_reference(self, batch: Batch, documents: Array) -> Array:
        hypotheses = batch.hypotheses.lowered.tokens(self.tokeniser)
        scored = batch.scored
        count = documents[-1] + 1
        candidates = []
        merits = []
        for index, texts in enumerate(batch.references):
            sides = hypotheses, texts.lowered.tokens(self.tokeniser)
            weights = _weigh(sides, documents, scored, self._frequencies(batch.testset)[index])
            f_scores = self.score(sum_by(documents, weights.sum(axis=1), count))
            candidates.append(weights)
            merits.append(np.where(np.bincount(documents, texts.present) > 0, f_scores, -1))
        best = np.argmax(merits, axis=0)[documents]
        return np.asarray(np.array(candidates)[best, np.arange(len(best))])

    def _frequencies(self, testset: TestSet) -> list[salience.Frequencies]:
        return testset.shared(_Ltv, lambda: self._count_words(testset))

    def _count_words(self, testset: TestSet) -> list[salience.Frequencies]:
        indices = range(len(testset.references))
        if background := self.options.background:
            return [salience.from_background(background, self.options.normalise)] * len(indices)
        return [
            salience.from_documents(
                self._words(testset, positions, index) for positions in testset.batches
            )
            for index in indices
        ]

    def _words(self, testset: TestSet, positions: Array, index: int) -> tuple[Array, Array]:
        tokens = testset.read_reference(index, positions).lowered.tokens(self.tokeniser)
        return tokens.ids, np.repeat(testset.documents[positions], tokens.lengths)


class LtvPrecision(_Ltv):
    name = "ltv-p"
    label = "LTV-P"
    description = "How much of the output is in the reference, with salient words counting more."
    sides: ClassVar = [HYPOTHESIS]


class LtvRecall(_Ltv):
    name = "ltv-r"
    label = "LTV-R"
    description = "How much of the reference is in the output, by salience. Tracks adequacy."
    sides: ClassVar = [REFERENCE]


class LtvF(_Ltv):
    name = "ltv-f"
    label = "LTV-F"
    description = "The harmonic mean of LTV-P and LTV-R. Tracks fluency and usability."
    sides: ClassVar = [HYPOTHESIS, REFERENCE]


def _weigh(
    sides: tuple[Tokens, Tokens], documents: Array, scored: Array, corpus: salience.Frequencies
) -> Array:
    """For each segment and side, the matched and the whole weight of its n-grams."""
    from scoring.text.ngrams import shared_matches

    # Each segment's hypothesis is followed by its reference, so a document is one run of tokens.
    lengths = np.column_stack([np.where(scored, side.lengths, 0) for side in sides])
    runs = np.repeat(np.arange(lengths.size), lengths.ravel())
    depths = np.arange(len(runs)) - offsets_of(lengths)[runs]
    starts = np.column_stack([sides[0].offsets[:-1], sides[1].offsets[:-1] + len(sides[0].ids)])
    ids = np.concatenate([side.ids for side in sides])[starts.ravel()[runs] + depths]
    sizes = sum_by(documents, lengths, documents[-1] + 1).astype(np.int64)
    shares, counts = shared_matches(ids, depths, runs & 1, offsets_of(sizes.sum(axis=1)), ORDERS)

    weights = np.ones(len(ids))
    known = counts > 0
    reference_sizes = sizes[documents[runs[known] >> 1], REFERENCE]
    weights[known] = corpus.weights(ids[known], counts[known], reference_sizes)
    per_token = np.array([shares, np.minimum(depths + 1, ORDERS)]) * weights
    return sum_by(runs, per_token.T, lengths.size).reshape(-1, 2, 2)
