"""Two versions' texts and scores, segment by segment. A comparison is read from these."""

import random
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from evalhub.corpora.columns import at_numbers, texts_at
from evalhub.corpora.models import Corpus, Document
from evalhub.corpora.services import fingerprint
from evalhub.scores.services import current_scores, metric_named, state_of_scores
from evalhub.scores.statistics import rows_at
from evalhub.systems.models import Submission
from evalhub.systems.services import changed_segments, find_submission
from scoring.arrays import Array, sum_by
from scoring.comparison.faults import faults_of
from scoring.text.words import words_of

MOST_SEGMENTS = 20_000
"""A larger corpus is read closely only in a seeded sample of its documents."""
LENGTHS = {"1-9": 0, "10-19": 10, "20-29": 20, "30-49": 30, "50+": 50}


class Texts:
    def __init__(self, corpus: Corpus, old: Submission, new: Submission, metric: str) -> None:
        self.corpus, self.sides, self.metric = corpus, (old, new), metric_named(corpus, metric)
        self.documents = {document.number: document for document in _sampled_documents(corpus)}
        rows = corpus.segments.filter(document_number__in=self.documents).order_by("number")
        self.numbers, self.sources, self.owners, self.places = map(
            list, zip(*rows.values_list("number", "text", "document_number", "place"), strict=True)
        )
        columns = [
            texts_at(reference.texts.all(), self.numbers) for reference in corpus.references.all()
        ]
        self.references = [
            next(filter(str.strip, row), "")
            for row in zip([""] * len(self.numbers), *columns, strict=True)
        ]
        self.outputs = [texts_at(side.texts.all(), self.numbers) for side in self.sides]
        self.changed = [row for row, (a, b) in enumerate(zip(*self.outputs, strict=True)) if a != b]

    @property
    def is_sample(self) -> bool:
        return len(self.numbers) < self.corpus.segment_count

    @cached_property
    def changed_in_corpus(self) -> int:
        if not self.is_sample:
            return len(self.changed)
        return len(changed_segments(*self.sides))

    @cached_property
    def reference_words(self) -> list[list[str]]:
        return list(map(words_of, self.references))

    @cached_property
    def output_words(self) -> list[list[list[str]]]:
        return [list(map(words_of, side)) for side in self.outputs]

    @cached_property
    def lengths(self) -> Array:
        """Each reference's place among `LENGTHS`."""
        sizes = [len(words) for words in self.reference_words]
        return np.asarray(np.searchsorted(list(LENGTHS.values()), sizes, "right") - 1)

    @cached_property
    def faults(self) -> list[list[list[str]]]:
        sides = zip(self.outputs, self.output_words, strict=True)
        return [list(map(faults_of, self.sources, self.references, *side)) for side in sides]

    def new_faults_at(self, row: int) -> list[str]:
        output = self.outputs[1][row]
        return faults_of(self.sources[row], self.references[row], output, words_of(output))

    @cached_property
    def statistics(self) -> list[Array]:
        """Each side's rows, the last column marking a reference; none without both scores."""
        scores = {
            s.submission_id: s.pk
            for s in current_scores(self.corpus, self.sides)
            if s.metric == self.metric.name
        }
        if any(side.pk not in scores for side in self.sides):
            return []
        offsets = [self.documents[owner].offset for owner in self.owners]
        rows = rows_at(list(scores.values()), np.add(offsets, self.places))
        return [rows[scores[side.pk]] for side in self.sides]

    @cached_property
    def segment_scores(self) -> Array:
        """A row for each side, with NaN where there is no score."""
        scores = np.full((2, len(self.numbers)), np.nan)
        for row, table in zip(scores, self.statistics, strict=False):
            known = (table[:, -1] > 0) & self.metric.defined(table[:, :-1])
            row[known] = self.metric.segment_score(table[:, :-1])[known]
        return scores

    @cached_property
    def gains(self) -> Array:
        """For each segment, by how much the new version is better; 0 where that is unknown."""
        sign = 1 if self.metric.higher_is_better else -1
        return np.asarray(sign * np.nan_to_num(self.segment_scores[1] - self.segment_scores[0]))

    def scores_by(self, groups: Array, count: int) -> dict[int, tuple[int, float, float]]:
        """For each group of segments that has a score: its size, and the old and new score."""
        if not self.statistics:
            return {}
        old, new = (sum_by(groups, table, count) for table in self.statistics)
        known = np.flatnonzero((old[:, -1] > 0) & self.metric.defined(old[:, :-1])).tolist()
        before, after = (self.metric.score(sums[:, :-1]).tolist() for sums in (old, new))
        return {group: (int(old[group, -1]), before[group], after[group]) for group in known}


def _sampled_documents(corpus: Corpus) -> list[Document]:
    numbers = range(1, corpus.document_count + 1)
    wanted = max(1, MOST_SEGMENTS * len(numbers) // corpus.segment_count)
    chosen = random.Random(0).sample(numbers, wanted) if wanted < len(numbers) else numbers
    return list(at_numbers(corpus.documents.all(), chosen))


class Pair(NamedTuple):
    """What is compared. No text has been read yet."""

    corpus: Corpus
    old: Submission
    new: Submission
    metric: str
    inputs: str

    @classmethod
    def of(cls, corpus: Corpus, old: Submission, new: Submission, metric: str) -> "Pair":
        sides = [(str(side), side.created, side.version.glossary.exists()) for side in (old, new)]
        scores = state_of_scores(corpus, [old, new])
        inputs = fingerprint(corpus.revision, corpus.languages, sides, scores)
        return cls(corpus, old, new, metric_named(corpus, metric).name, inputs)


def pair_named(corpus: Corpus, old: str, new: str, metric: str = "") -> Pair:
    return Pair.of(corpus, find_submission(corpus, old), find_submission(corpus, new), metric)


@lru_cache(maxsize=2)
def texts_of(pair: Pair) -> Texts:
    """Kept for the next page of the same comparison."""
    return Texts(pair.corpus, pair.old, pair.new, pair.metric)
