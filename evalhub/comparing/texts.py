"""Two versions' texts and scores, segment by segment. A comparison is read from these."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.columns import at_numbers, coded, coded_texts_at, texts_at
from evalhub.corpora.models import Corpus, Document, Segment
from evalhub.corpora.services import documents_of, excluded_numbers
from evalhub.scores.models import Score
from evalhub.scores.primary import measure_named
from evalhub.scores.services import current_scores
from evalhub.scores.statistics import rows_at
from evalhub.systems.models import Submission
from evalhub.systems.services import all_carry_codes, changed_segments, find_submission
from scoring import Metric
from scoring.arrays import Array, sum_by
from scoring.checks.faults import FAULTS, faults_of
from scoring.text.codes import code_faults, codes_of, shown
from scoring.text.words import words_of

MOST_SEGMENTS = 20_000
"""A larger corpus is read closely only in a seeded sample of its documents."""
LENGTHS = {"1-9": 0, "10-19": 10, "20-29": 20, "30-49": 30, "50+": 50}
_SEGMENT_FIELDS = ("number", "text", "codes", "document_number", "place")


@dataclass
class VersionPair:
    """What is compared. No text is read until `texts` is asked for."""

    corpus: Corpus
    old: Submission
    new: Submission
    metric: Metric
    scores: list[Score]
    """Both versions' current ones."""
    inputs: str
    criterion: str
    """The primary one, if the verdict is to go by people."""

    @classmethod
    def of(cls, corpus: Corpus, old: Submission, new: Submission, metric: str) -> "VersionPair":
        chosen, _, criterion = measure_named(corpus, metric)
        sides = [
            (str(side), side.created, side.codes_digest, side.version.glossary.exists())
            for side in (old, new)
        ]
        scores = current_scores(corpus, [old, new])
        texts = (corpus.revision, corpus.languages, corpus.has_codes, sides)
        scored = [(score.pk, score.created) for score in scores]
        inputs = fingerprint(texts, scored, chosen.higher_is_better)
        return cls(corpus, old, new, chosen, scores, inputs, criterion)

    @property
    def checks(self) -> list[str]:
        """The names of those that apply."""
        checks_codes = self.corpus.has_codes and all_carry_codes([self.old, self.new])
        return [name for name in FAULTS if name != "codes" or checks_codes]

    @cached_property
    def texts(self) -> "ComparedTexts":
        """Of the whole corpus, or of its sample."""
        documents = {document.number: document for document in _sampled_documents(self.corpus)}
        segments = self.corpus.segments.filter(document_number__in=documents)
        if self.corpus.exclusion_digest:
            segments = segments.exclude(number__in=self.corpus.exclusions.values("number"))
        return ComparedTexts(self, _rows_of(segments), documents)

    def texts_at(self, numbers: Sequence[int]) -> "ComparedTexts":
        """Of these segments alone."""
        rows = _rows_of(at_numbers(self.corpus.segments.all(), numbers))
        return ComparedTexts(self, rows, documents_of(self.corpus, rows))


def pair_named(corpus: Corpus, old: str, new: str, metric: str = "") -> VersionPair:
    return VersionPair.of(
        corpus, find_submission(corpus, old), find_submission(corpus, new), metric
    )


def _rows_of(segments: QuerySet[Segment]) -> list[Any]:
    return list(segments.order_by("number").values_list(*_SEGMENT_FIELDS, named=True))


class ComparedTexts:
    def __init__(self, pair: VersionPair, rows: list[Any], documents: dict[int, Document]) -> None:
        self.corpus = pair.corpus
        self.sides = (pair.old, pair.new)
        self.metric = pair.metric
        self.scores = pair.scores
        self.checks = pair.checks
        self.documents = documents
        self.numbers = [row.number for row in rows]
        self.sources = [coded(row.text, row.codes) for row in rows]
        self.owners = [row.document_number for row in rows]
        self.places = [row.place for row in rows]
        columns = [
            coded_texts_at(reference.texts.all(), self.numbers)
            for reference in self.corpus.references.all()
        ]
        self.all_references = columns
        self.references = [
            next(filter(str.strip, row), "")
            for row in zip([""] * len(self.numbers), *columns, strict=True)
        ]
        self.compares_codes = all_carry_codes(self.sides)
        read = coded_texts_at if self.compares_codes else texts_at
        self.outputs = [read(side.texts.all(), self.numbers) for side in self.sides]
        self.changed = [
            row
            for row, (old, new) in enumerate(zip(*self.outputs, strict=True))
            if old != new or (self.compares_codes and shown(old) != shown(new))
        ]

    @property
    def is_sample(self) -> bool:
        return len(self.documents) < self.corpus.document_count

    @cached_property
    def changed_in_corpus(self) -> int:
        if not self.is_sample:
            return len(self.changed)
        return len(np.setdiff1d(changed_segments(*self.sides), excluded_numbers(self.corpus)))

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
        return [
            list(map(self._faults_at, range(len(outputs)), outputs, words))
            for outputs, words in zip(self.outputs, self.output_words, strict=True)
        ]

    def new_faults_at(self, row: int) -> list[str]:
        output = self.outputs[1][row]
        return self._faults_at(row, output, words_of(output))

    def _faults_at(self, row: int, output: str, words: list[str]) -> list[str]:
        references = [column[row] for column in self.all_references]
        found = faults_of(self.sources[row], references, output, words)
        return [*found, "codes"] if self.code_faults_at(row, output) else found

    def code_faults_at(self, row: int, output: str) -> list[str]:
        if "codes" not in self.checks or not output.strip():
            return []
        return code_faults(codes_of(self.sources[row]), codes_of(output))

    @cached_property
    def statistics(self) -> list[Array]:
        """Each side's rows, the last column marking those that both have; none without scores."""
        scores = {s.submission_id: s.pk for s in self.scores if s.metric == self.metric.name}
        if not self.numbers or any(side.pk not in scores for side in self.sides):
            return []
        offsets = [self.documents[owner].offset for owner in self.owners]
        rows = rows_at(list(scores.values()), np.add(offsets, self.places))
        old, new = (rows[scores[side.pk]] for side in self.sides)
        both = old[:, -1:] * new[:, -1:]
        return [old * both, new * both]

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
