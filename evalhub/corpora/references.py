"""Adds, corrects and removes references. Each change is a revision, which scores then follow."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from evalhub.accounts.models import User
from evalhub.core.bulk import BATCH_ROWS, copy_rows, in_batches
from evalhub.core.changes import record
from evalhub.core.deleting import Deletion, Rows
from evalhub.core.edits import locked
from evalhub.core.validation import Conflict, check_fields
from evalhub.corpora.columns import ColumnWriter, Digest, at_numbers, coded_texts_at, texts_at
from evalhub.corpora.likeness import opening_of, share_alike
from evalhub.corpora.models import Corpus, Correction, Reference
from evalhub.corpora.revisions import next_revision
from evalhub.formats import limits
from evalhub.formats.records import free_reference_name
from scoring import InputError
from scoring.text.codes import codes_of, shown

_SCORED_AGAIN = "The free metrics are scored again by themselves."


class Revision(NamedTuple):
    reference: Reference
    revision: int
    changed: int
    added: bool = False
    warnings: Sequence[str] = ()
    recoded: int = 0
    """Segments with the same text and other inline codes, which no score reads."""

    def __str__(self) -> str:
        if self.recoded and not self.changed:
            recoded = f"Segments with new inline codes: {self.recoded:,}."
            return f"Reference {self.reference} has that text already. {recoded}"
        if not self.changed:
            return f"Reference {self.reference} has that text already. Nothing has changed."
        segments = "1 segment" if self.changed == 1 else f"{self.changed:,} segments"
        if self.added:
            change = f"adds reference {self.reference}, with {segments}"
        else:
            change = f"changes {segments} of reference {self.reference}"
        return f"Revision {self.revision} {change}. {_SCORED_AGAIN}"


def check_room(references: int) -> None:
    if references >= limits.REFERENCES:
        raise InputError(f"A corpus can have {limits.REFERENCES} references at most.")


def find(corpus: Corpus, name: str) -> Reference | None:
    """In any case, though the exact one comes first."""
    references = corpus.references
    return references.filter(name=name).first() or references.filter(name__iexact=name).first()


@transaction.atomic
def store(
    corpus: Corpus, name: str, texts: Iterable[str | None], author: User | None = None
) -> Revision:
    """Correct the reference of that name, or else add one. `None` leaves a segment as it is."""
    corpus = locked(copy(corpus))
    if reference := find(corpus, name):
        changes = (
            (n, text) for batch in in_batches(texts) for n, text in batch if text is not None
        )
        return _correct(corpus, reference, changes, author)
    return _add(corpus, name, texts)


@transaction.atomic
def correct_one(
    reference: Reference,
    number: int,
    text: str,
    author: User | None = None,
    before: str | None = None,
) -> Revision:
    """`before` is the text that the author saw, which must still be there."""
    corpus = locked(copy(reference.corpus))
    if not 1 <= number <= corpus.segment_count:
        raise InputError(f"{corpus} has segments 1 to {corpus.segment_count}, and no {number}.")
    if len(text) > limits.SEGMENT_CHARACTERS:
        raise InputError(f"A segment can have {limits.SEGMENT_CHARACTERS:,} characters at most.")
    [stored] = texts_at(locked(reference).texts.all(), [number])
    if before is not None and stored not in (before, text):
        raise Conflict(f"This segment has been changed since you read it. It now says: “{stored}”")
    return _correct(corpus, reference, [(number, text)], author)


def _add(corpus: Corpus, name: str, texts: Iterable[str | None]) -> Revision:
    others = list(corpus.references.all())
    check_room(len(others))
    check_fields(Reference, name=name or "A")
    reference = corpus.references.create(
        name=name or free_reference_name({other.name.upper() for other in others}),
        added_in=corpus.revision + 1,
    )
    writer = ColumnWriter(reference.texts)
    for batch in in_batches(text or "" for text in texts):
        writer.write(batch)
    if not writer.digest.has_text:
        raise InputError("The reference has no text.")
    twin = next((other for other in others if other.digest == str(writer.digest)), None)
    if twin and not name:  # the same file again
        reference.delete()
        return Revision(twin, corpus.revision, 0)
    size = reference.texts.count()
    if not name:
        _refuse_corrections(reference, size, others)
    _revise(corpus, reference, writer.digest, is_correction=False)
    return Revision(reference, corpus.revision, size, added=True)


def _refuse_corrections(new: Reference, size: int, others: list[Reference]) -> None:
    """An unnamed file that has few segments, or mostly repeats a reference, was meant to fix it."""
    opening = opening_of(new.texts.all())
    alike = [one for one in others if share_alike(opening, opening_of(one.texts.all())) > 0.5]
    if alike or (others and size < new.corpus.segment_count / 2):
        meant = " or ".join(one.name for one in alike or others)
        raise InputError(
            f"This looks like corrections to reference {meant}. Give that name, as with --name, "
            f"to correct it. Give a new name, such as {new}, to add another reference."
        )


class ReferenceRemoval(Deletion):
    def rows(self, lock: bool) -> Rows:
        if lock:
            locked(self.row.corpus)
        return super().rows(lock)

    def refusal(self, going: Rows) -> str | None:
        corpus = self.row.corpus
        if corpus.has_source or corpus.references.count() > 1:
            return None
        return f"{corpus} has no other text. Add a reference first, or delete the corpus."

    def effects(self, going: Rows) -> Iterator[str]:
        yield f"Scores on {self.row.corpus} that used it no longer count. {_SCORED_AGAIN}"

    def delete(self) -> None:
        super().delete()
        next_revision(self.row.corpus)
        _tell_followers(self.row.corpus)


def _correct(
    corpus: Corpus, reference: Reference, texts: Iterable[tuple[int, str]], author: User | None
) -> Revision:
    changed = recoded = 0
    owner = (reference.pk, corpus.revision + 1, author.pk if author else None)
    for batch in in_batches(texts):
        wanted = dict(pair for _, pair in batch)
        stored = coded_texts_at(reference.texts.all(), list(wanted))
        before = dict(zip(wanted, stored, strict=True))
        changes = [(number, text) for number, text in wanted.items() if text != before[number]]
        rows = ((*owner, number, before[number], text) for number, text in changes)
        copy_rows(Correction, "reference_id revision author_id number before after", rows)
        new_codes = [(n, text) for n, text in wanted.items() if _is_recoded(before[n], text)]
        rewritten = changes + new_codes
        at_numbers(reference.texts.all(), [number for number, _ in rewritten]).delete()
        ColumnWriter(reference.texts).write(rewritten)
        changed += len(changes)
        recoded += len(new_codes)
    if changed:
        _revise(corpus, reference, _digest(reference), is_correction=True)
    return Revision(reference, corpus.revision, changed, recoded=recoded)


def _is_recoded(before: str, after: str) -> bool:
    """Plain text has not lost the codes that it cannot hold."""
    return bool(codes_of(after)) and after == before and shown(after) != shown(before)


def _digest(reference: Reference) -> Digest:
    digest = Digest()
    texts = reference.texts.order_by("number").values_list("number", "text")
    for batch in in_batches(texts.iterator(BATCH_ROWS)):
        digest.add([pair for _, pair in batch])
    return digest


def _revise(corpus: Corpus, reference: Reference, digest: Digest, *, is_correction: bool) -> None:
    reference.digest = str(digest)
    reference.save(update_fields=["digest"])
    next_revision(corpus, is_correction=is_correction)
    record("Changed", corpus, f"reference {reference}, in revision {corpus.revision}")
    _tell_followers(corpus)


def _tell_followers(corpus: Corpus) -> None:
    for follower in settings.ON_REFERENCES_CHANGED:
        import_string(follower)(corpus)
