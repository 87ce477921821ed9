"""How often a glossary's source term got its target term."""

import hashlib
import json
from collections import Counter

import numpy as np

from scoring.arrays import Array, ratio
from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.declarations import Reads
from scoring.testset import Batch, TestSet
from scoring.text.words import Glossary, words_of


class Terms(Metric):
    """Statistics: occurrences of source terms that got their target term, and all of them."""

    name = "terms"
    label = "Terms"
    is_per_segment = True
    description = (
        "How often a term of the corpus's glossary got its target term, letter for letter."
    )
    # Like the other built-in metrics, it counts only the segments that have a reference.
    reads = (Reads.SOURCE, Reads.REFERENCE, Reads.GLOSSARY)

    def settings(self) -> dict[str, str]:
        digest = hashlib.sha256(json.dumps(sorted(self.options.glossary)).encode()).hexdigest()
        return {"case": "lc", "tok": "words", "glossary": digest[:12], "terms": "1"}

    def check(self, testset: TestSet) -> None:
        if not self.options.glossary or testset.sources is None:
            raise InputError("The metric terms needs a glossary and the source text.")

    def statistics(self, batch: Batch) -> Array:
        glossary = batch.testset.shared(Terms, lambda: Glossary(self.options.glossary))
        rows = np.zeros((len(batch.positions), 2), np.int64)
        for row, source, output in zip(
            rows, batch.sources.lines, batch.hypotheses.lines, strict=True
        ):
            if wanted := Counter(glossary.terms_in(words_of(source))):
                words = words_of(output)
                row[:] = (
                    sum(min(n, glossary.uses(term, words)) for term, n in wanted.items()),
                    wanted.total(),
                )
        return rows

    def score(self, totals: Array) -> Array:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def defined(self, totals: Array) -> Array:
        return np.asarray(totals[..., 1] > 0)
