"""The segments that changed, worst first."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from evalhub.comparing.texts import LENGTHS, ComparedTexts, VersionPair
from evalhub.corpora.findings import CacheKey, cached
from scoring import InputError
from scoring.checks.faults import FAULTS
from scoring.comparison.wording import FREQUENCIES, Piece, differences, words_of_frequency
from scoring.text.codes import Marker, markers_by_name

CHOICES = {
    "show": ["changed", "worse", "better", *FAULTS],
    "length": list(LENGTHS),
    "frequency": list(FREQUENCIES),
}


class ChangedSegment(TypedDict):
    number: int
    document_number: int
    document: str
    domain: str
    source: str
    reference: str
    old: list[Piece]
    new: list[Piece]
    old_score: float | None
    new_score: float | None
    faults: list[str]
    codes: dict[str, list[Marker]]
    """Of the `source`, `reference`, `old` and `new`, where they have any."""
    code_faults: list[str]


class Filter(NamedTuple):
    show: str = "changed"
    search: str = ""
    domain: str = ""
    document: str = ""
    length: str = ""
    frequency: str = ""
    """Of a reference word that one version has more often than the other."""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Filter":
        return cls(**{name: query[name] for name in cls._fields if name in query})


def matching(pair: VersionPair, wanted: Filter) -> list[int]:
    """The segments' numbers, in order. They are cached, so that a page reads only its own texts."""
    for name, choices in CHOICES.items():
        if getattr(wanted, name) not in ("", *choices):
            raise InputError(f"The filter {name} takes one of: {', '.join(choices)}.")
    versions = pair.old.pk, pair.new.pk
    key = CacheKey.of("segments", versions, pair.metric.name, wanted, inputs=pair.inputs)

    def compute() -> list[int]:
        return [pair.texts.numbers[row] for row in _matching_rows(pair.texts, wanted)]

    return cached(pair.corpus, key, compute)


def _matching_rows(texts: ComparedTexts, wanted: Filter) -> list[int]:
    """A fault lists every segment of the new version that has it, changed or not."""
    rows: Iterable[int] = texts.changed
    if wanted.show in FAULTS:
        rows = (row for row in range(len(texts.numbers)) if wanted.show in texts.new_faults_at(row))
    for test in _tests(texts, wanted):
        rows = filter(test, rows)
    return sorted(rows, key=texts.gains.tolist().__getitem__, reverse=wanted.show == "better")


def _tests(texts: ComparedTexts, wanted: Filter) -> Iterator[Callable[[int], object]]:
    if sign := {"worse": -1, "better": 1}.get(wanted.show):
        yield lambda row: sign * texts.gains[row] > 1e-9
    if wanted.domain:
        yield lambda row: texts.documents[texts.owners[row]].domain == wanted.domain
    if wanted.document:
        yield lambda row: texts.documents[texts.owners[row]].name == wanted.document
    if wanted.length:
        yield lambda row: texts.lengths[row] == list(LENGTHS).index(wanted.length)
    if wanted.frequency:
        words = words_of_frequency(texts.reference_words, wanted.frequency)
        old, new = texts.output_words
        yield lambda row: any(
            old[row].count(word) != new[row].count(word)
            for word in words.intersection(texts.reference_words[row])
        )
    if search := wanted.search.strip().casefold():
        columns = (texts.sources, texts.references, *texts.outputs)
        yield lambda row: any(search in column[row].casefold() for column in columns)


def described(pair: VersionPair, numbers: Sequence[int]) -> list[ChangedSegment]:
    texts = pair.texts_at(numbers)
    rows = {number: row for row, number in enumerate(texts.numbers)}
    return [_described(texts, rows[number]) for number in numbers]


def _described(texts: ComparedTexts, row: int) -> ChangedSegment:
    old, new = differences(texts.outputs[0][row], texts.outputs[1][row])
    before, after = (
        None if np.isnan(score) else float(score) for score in texts.segment_scores[:, row]
    )
    document = texts.documents[texts.owners[row]]
    return {
        "number": texts.numbers[row],
        "document_number": document.number,
        "document": document.name,
        "domain": document.domain,
        "source": texts.sources[row],
        "reference": texts.references[row],
        "old": old,
        "new": new,
        "old_score": before,
        "new_score": after,
        "faults": texts.new_faults_at(row),
        "codes": markers_by_name(
            {
                "source": texts.sources[row],
                "reference": texts.references[row],
                "old": texts.outputs[0][row],
                "new": texts.outputs[1][row],
            }
        ),
        "code_faults": texts.code_faults_at(row, texts.outputs[1][row]),
    }
