"""Adds and corrects references. Each change is a revision of the corpus, and makes scores stale."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.models import User
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import (
    BATCH_ROWS,
    ColumnWriter,
    Digest,
    at_numbers,
    copy_rows,
    in_batches,
    texts_at,
)
from evalhub.corpora.models import Corpus, Correction, Reference
from evalhub.corpora.services import fingerprint
from evalhub.formats import limits
from evalhub.formats.records import free_reference_name
from scoring import InputError


class Revision(NamedTuple):
    reference: Reference
    revision: int
    changed: int

    def __str__(self) -> str:
        if not self.changed:
            return f"Reference {self.reference} has that text already. Nothing has changed."
        return (
            f"Revision {self.revision} changes {self.changed:,} segment{'s' * (self.changed > 1)} "
            f"of reference {self.reference}. Earlier scores are stale until they are scored again."
        )


def check_room(references: int) -> None:
    if references >= limits.REFERENCES:
        raise InputError(f"A corpus can have {limits.REFERENCES} references at most.")


@transaction.atomic
def store(
    corpus: Corpus, name: str, texts: Iterable[str | None], author: User | None = None
) -> Revision:
    """Correct the reference of that name, or else add one. `None` leaves a segment as it is."""
    corpus = _locked(corpus.pk)
    if reference := corpus.references.filter(name=name).first():
        changes = (
            (n, text) for batch in in_batches(texts) for n, text in batch if text is not None
        )
        return _correct(corpus, reference, changes, author)
    return _add(corpus, name, texts)


@transaction.atomic
def correct_one(
    reference: Reference, number: int, text: str, author: User | None = None
) -> Revision:
    corpus = _locked(reference.corpus_id)
    if not 1 <= number <= corpus.segment_count:
        raise InputError(f"{corpus} has segments 1 to {corpus.segment_count}, and no {number}.")
    if len(text) > limits.SEGMENT_CHARACTERS:
        raise InputError(f"A segment can have {limits.SEGMENT_CHARACTERS:,} characters at most.")
    return _correct(corpus, reference, [(number, text)], author)


def _locked(corpus_id: int) -> Corpus:
    return Corpus.objects.select_for_update(no_key=True).get(pk=corpus_id)


def _add(corpus: Corpus, name: str, texts: Iterable[str | None]) -> Revision:
    others = {reference.name: reference for reference in corpus.references.all()}
    check_room(len(others))
    check_fields(Reference, name=name or "A")
    reference = corpus.references.create(
        name=name or free_reference_name(others), added_in=corpus.revision + 1
    )
    writer = ColumnWriter(reference.texts)
    for batch in in_batches(text or "" for text in texts):
        writer.write(batch)
    if not writer.digest.has_text:
        raise InputError("The reference has no text.")
    twin = next((other for other in others.values() if other.digest == str(writer.digest)), None)
    if twin and not name:  # the same file again
        reference.delete()
        return Revision(twin, corpus.revision, 0)
    _revise(corpus, reference, writer.digest)
    return Revision(reference, corpus.revision, reference.texts.count())


def _correct(
    corpus: Corpus, reference: Reference, texts: Iterable[tuple[int, str]], author: User | None
) -> Revision:
    changed, owner = 0, (reference.pk, corpus.revision + 1, author and author.pk)
    for batch in in_batches(texts):
        wanted = dict(pair for _, pair in batch)
        before = dict(zip(wanted, texts_at(reference.texts.all(), list(wanted)), strict=True))
        changes = [(number, text) for number, text in wanted.items() if text != before[number]]
        rows = ((*owner, number, before[number], text) for number, text in changes)
        copy_rows(Correction, "reference_id revision author_id number before after", rows)
        at_numbers(reference.texts.all(), [number for number, _ in changes]).delete()
        ColumnWriter(reference.texts).write(changes)
        changed += len(changes)
    if changed:
        _revise(corpus, reference, _digest(reference))
    return Revision(reference, corpus.revision, changed)


def _digest(reference: Reference) -> Digest:
    digest, texts = Digest(), reference.texts.order_by("number").values_list("number", "text")
    for batch in in_batches(texts.iterator(BATCH_ROWS)):
        digest.add([pair for _, pair in batch])
    return digest


def _revise(corpus: Corpus, reference: Reference, digest: Digest) -> None:
    reference.digest = str(digest)
    reference.save(update_fields=["digest"])
    references = list(corpus.references.all())
    corpus.revision += 1
    corpus.fingerprint = fingerprint(corpus.source_digest, *(other.digest for other in references))
    corpus.has_references = any(
        other.texts.filter(text__regex=r"\S").exists() for other in references
    )
    corpus.save(update_fields=["revision", "fingerprint", "has_references"])
    record("Changed", corpus, f"reference {reference}, in revision {corpus.revision}")
