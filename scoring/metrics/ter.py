"""TER (Snover et al., 2006), with sacrebleu's defaults."""

from functools import cache

import numpy as np

from scoring.arrays import Array, ratio
from scoring.metrics.base import Metric, sacrebleu_version
from scoring.testset import Batch, TestSet
from scoring.text.languages import is_unspaced
from scoring.text.tokenisers import WHITESPACE, Tokeniser, split_by


class Ter(Metric):
    """Statistics: edits against the nearest reference, mean reference length."""

    name = "ter"
    label = "TER"
    is_per_segment = True
    description = "Edits needed to reach the reference, per 100 words. Lower is better."
    higher_is_better = False

    @property
    def asian(self) -> bool:
        return is_unspaced(self.options.language) or self.options.tokeniser == "zh"

    def settings(self) -> dict[str, str]:
        asian = "yes" if self.asian else "no"
        return {
            "case": "lc",
            "tok": "tercom",
            "norm": asian,
            "punct": "yes",
            "asian": asian,
            "version": sacrebleu_version(),
        }

    def check(self, testset: TestSet) -> None:
        if not self.asian:
            testset.require_language_if_unspaced()

    def statistics(self, batch: Batch) -> Array:
        from scoring.text.edits import count_edits

        for_hypotheses = for_references = WHITESPACE
        if self.asian:
            for_hypotheses, for_references = _asian_tokenisers()
        hypotheses = batch.hypotheses.lowered.tokens(for_hypotheses)
        references = [texts.lowered.tokens(for_references) for texts in batch.references]
        edits = np.array([count_edits(*hypotheses, *reference) for reference in references])
        words = sum(reference.lengths for reference in references)
        return np.column_stack(
            [
                edits.min(axis=0, where=batch.present, initial=edits.max()),
                ratio(words, batch.present.sum(axis=0)),
            ]
        )

    def score(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., 1])


@cache
def _asian_tokenisers() -> tuple[Tokeniser, Tokeniser]:
    """sacrebleu tokenises references twice, and a second pass can split more."""
    from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

    tokenise = TercomTokenizer(normalized=True, asian_support=True)
    return split_by(tokenise), split_by(lambda line: tokenise(tokenise(line)))
