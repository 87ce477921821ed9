from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F

from evalhub.core.bulk import number_columns, spans
from evalhub.core.edits import edit
from evalhub.corpora.columns import Counted, StoredColumn, at_numbers
from evalhub.corpora.models import BackgroundTable, Corpus, Document, Segment
from evalhub.formats.matching import Anchor
from evalhub.formats.targets import Segments
from scoring import Background, InputError, TestSet
from scoring.arrays import Array
from scoring.text.languages import standard_tag


@transaction.atomic
def configure(corpus: Corpus, background: Background | None = None, **settings: Any) -> list[str]:
    """Correct its name or languages, or change how it is scored, and say what changed.

    Scores that were made otherwise become stale.
    """
    for side in ("source_language", "target_language"):
        if side in settings:
            settings[side] = standard_tag(settings[side])
    if background:
        BackgroundTable.objects.update_or_create(corpus=corpus, defaults=asdict(background))
        settings["background_digest"] = background.digest
    return edit(corpus, **settings)


def check_domain(corpus: Corpus, domain: str) -> None:
    if domain and domain not in corpus.domains:
        known = ", ".join(corpus.domains) or "none"
        raise InputError(f"{corpus} has no domain {domain!r}. Its domains are: {known}.")


def documents_in(corpus: Corpus, domain: str = "") -> Any:
    """For a paginator."""
    check_domain(corpus, domain)
    rows = corpus.documents.all()
    return rows.filter(domain=domain) if domain else Counted(rows, corpus.document_count)


def segment_batches(corpus: Corpus) -> Iterator[list[Segment]]:
    """As named tuples with a segment's fields, which are made several times faster than models."""
    fields = ("number", "text", "key", "document_number", "place", "codes", "attributes")
    rows = corpus.segments.order_by("number").values_list(*fields, named=True)
    return (list(at_numbers(rows, span)) for span in spans(corpus.segment_count))


def documents_of(corpus: Corpus, segments: list[Segment]) -> dict[int, Document]:
    numbers = list({segment.document_number for segment in segments})
    return {document.number: document for document in at_numbers(corpus.documents.all(), numbers)}


def as_segments(corpus: Corpus) -> Segments:
    """What a file of translations is matched against."""

    def anchors() -> Iterator[Anchor]:
        for segments in segment_batches(corpus):
            documents = documents_of(corpus, segments)
            for segment in segments:
                name = documents[segment.document_number].name if corpus.documents_marked else ""
                yield Anchor(segment.key, name, segment.text)

    return Segments(f"the corpus {corpus}", corpus.segment_count, anchors, corpus.left_out)


def as_testset(corpus: Corpus, glossary: Sequence[tuple[str, str]] = ()) -> TestSet:
    """The corpus as `scoring` takes it. Text is read only when a batch needs it."""
    size = corpus.segment_count
    documents = document_numbers(corpus)
    domains = np.array(
        corpus.documents.values_list("domain", flat=True) if corpus.domains else [], object
    )
    table = BackgroundTable.objects.filter(corpus=corpus).first()
    background = table.as_background() if table else None
    references = [StoredColumn(ref.texts.all(), size) for ref in corpus.references.all()]
    sources = None
    if corpus.has_source or not references:
        sources = StoredColumn(corpus.segments.all(), size)
    return TestSet(
        references,
        replace(corpus.options(background), glossary=glossary),
        sources=sources,
        documents=documents,
        domains=domains[documents - 1].tolist() if corpus.domains else None,
        real_documents=corpus.documents_marked,
        excluded=excluded_numbers(corpus) - 1,
    )


def excluded_numbers(corpus: Corpus) -> Array:
    if not corpus.exclusion_digest:
        return np.array([], np.int64)
    return number_columns(corpus.exclusions.values("number"), ["number"])[0].astype(np.int64)


def document_numbers(corpus: Corpus) -> Array:
    """For each segment. Where no document is scattered, their sizes tell it sooner."""
    if not corpus.documents.exclude(size=F("last") - F("first") + 1).exists():
        documents = corpus.documents.values("number", "size")
        numbers, sizes = number_columns(documents, ["number", "size"]).astype(np.int32)
        return np.repeat(numbers, sizes)
    rows = corpus.segments.values("number", "document_number")
    return number_columns(rows, ["number", "document_number"])[1].astype(np.int32)


def members_of(owners: Array) -> list[Array]:
    """From each segment's owner, numbered from 1, the numbers of each owner's segments."""
    return np.split(np.argsort(owners, kind="stable") + 1, np.bincount(owners).cumsum()[1:-1])
