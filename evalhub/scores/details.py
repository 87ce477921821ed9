"""Scores of single documents and segments, summed from stored statistics."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from evalhub.corpora.columns import at_numbers, coded, coded_texts_at
from evalhub.corpora.models import Corpus, Document, Segment
from evalhub.corpora.services import documents_of
from evalhub.scores.services import current_scores, metrics_for
from evalhub.scores.statistics import rows_at
from evalhub.systems.models import Submission
from scoring.arrays import Array, offsets_of
from scoring.text.codes import Marker, markers_by_name

Scores = dict[str, dict[str, float]]
"""By `SYSTEM@VERSION` and metric. Stale scores and those with no reference are left out."""


class DocumentDetail(TypedDict):
    number: int
    name: str
    domain: str
    segments: int
    scores: Scores


class SegmentDetail(TypedDict):
    number: int
    key: str
    document: str
    domain: str
    source: str
    references: dict[str, str]
    translations: dict[str, str]
    codes: dict[str, list[Marker]]
    """Of the `source`, each `reference NAME` and each version, where they have any."""
    attributes: dict[str, str]
    excluded: bool
    scores: Scores


def document_details(
    corpus: Corpus,
    documents: Sequence[Document],
    submissions: Sequence[Submission],
    *,
    metric: str = "",
) -> list[DocumentDetail]:
    """With the scores of one `metric`, or by default of all."""
    runs = [np.arange(document.offset, document.offset + document.size) for document in documents]
    scores = _scores(corpus, submissions, runs, metric, of_segments=False)
    return [
        {
            "number": d.number,
            "name": d.name,
            "domain": d.domain,
            "segments": d.size,
            "scores": found,
        }
        for d, found in zip(documents, scores, strict=True)
    ]


def segment_details(
    corpus: Corpus,
    segments: list[Segment],
    submissions: Sequence[Submission],
    scored: bool = True,
    *,
    metric: str = "",
    with_references: bool = True,
) -> list[SegmentDetail]:
    """With the scores of one `metric`, or by default of all."""
    numbers = [segment.number for segment in segments]
    documents = documents_of(corpus, segments)
    references = {
        reference.name: coded_texts_at(reference.texts.all(), numbers)
        for reference in (corpus.references.all() if with_references else ())
    }
    outputs = {str(sub.version): coded_texts_at(sub.texts.all(), numbers) for sub in submissions}
    scores: list[Scores] = [{} for _ in segments]
    if scored:
        ranks = np.array([[documents[s.document_number].offset + s.place] for s in segments])
        scores = _scores(corpus, submissions, ranks, metric, of_segments=True)
    excluded = set()
    if corpus.exclusion_digest:
        excluded = set(
            at_numbers(corpus.exclusions.all(), numbers).values_list("number", flat=True)
        )
    details: list[SegmentDetail] = [
        {
            "number": segment.number,
            "key": segment.key,
            "document": documents[segment.document_number].name,
            "domain": documents[segment.document_number].domain,
            "source": coded(segment.text, segment.codes),
            "references": {name: texts[row] for name, texts in references.items()},
            "translations": {name: texts[row] for name, texts in outputs.items()},
            "codes": {},
            "attributes": _in_order(segment.attributes, corpus.attributes),
            "excluded": segment.number in excluded,
            "scores": scores[row],
        }
        for row, segment in enumerate(segments)
    ]
    if corpus.has_codes or any(one.codes_digest for one in submissions):
        for detail in details:
            named = {f"reference {name}": text for name, text in detail["references"].items()}
            texts = {"source": detail["source"], **named, **detail["translations"]}
            detail["codes"] = markers_by_name(texts)
    return details


def _in_order(attributes: dict[str, str] | None, names: list[str]) -> dict[str, str]:
    """The database does not keep the order of an object's keys."""
    return {name: attributes[name] for name in names if name in attributes} if attributes else {}


def _scores(
    corpus: Corpus,
    submissions: Sequence[Submission],
    runs: Sequence[Array] | Array,
    only_metric: str,
    of_segments: bool,
) -> list[Scores]:
    """The scores of each run of segments, given by their places in document order."""
    found: list[Scores] = [{} for _ in runs]
    if not (found and submissions):
        return found
    names = {sub.pk: str(sub.version) for sub in submissions}
    metrics = metrics_for(corpus)
    scores = current_scores(corpus, submissions)
    if only_metric:
        scores = [score for score in scores if score.metric == only_metric]
    rows = rows_at([score.pk for score in scores], np.concatenate(runs))
    starts = offsets_of([len(run) for run in runs])[:-1]
    for score in scores:
        metric = metrics[score.metric]
        sums = np.add.reduceat(rows[score.pk], starts)
        values = (metric.segment_score if of_segments else metric.score)(sums[:, :-1]).tolist()
        known = (sums[:, -1] > 0) & metric.defined(sums[:, :-1])
        for run in np.flatnonzero(known).tolist():
            found[run].setdefault(names[score.submission_id], {})[score.metric] = values[run]
    return found
