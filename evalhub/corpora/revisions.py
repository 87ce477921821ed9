"""What scores are made against. Each change to it is a revision, and makes them stale."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property

from evalhub.core.bulk import number_columns
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus, Correction, Reference
from scoring.arrays import Array

_REVISIONS_REMEMBERED = 50


class EarlierRevision:
    """A state of a corpus that only corrections of references have changed since."""

    def __init__(self, now: Corpus, revision: int, its_fingerprint: str) -> None:
        self.corpus = copy(now)
        """As it was then, with the settings that it has now."""
        self.corpus.revision = revision
        self.corpus.fingerprint = its_fingerprint

    @cached_property
    def corrected(self) -> Array:
        """The positions, from 0, of the segments that have been corrected since."""
        corrections = Correction.objects.filter(
            reference__corpus=self.corpus, revision__gt=self.corpus.revision
        )
        [numbers] = number_columns(corrections.values("number").distinct(), ["number"])
        positions: Array = numbers.astype(int) - 1
        return positions


def earlier_revisions(corpus: Corpus) -> Iterator[EarlierRevision]:
    """Newest first."""
    for steps, its_fingerprint in enumerate(corpus.earlier_fingerprints, 1):
        yield EarlierRevision(corpus, corpus.revision - steps, its_fingerprint)


def fingerprint_of(source: str, references: Iterable[object], exclusions: str) -> str:
    """From digests. With no exclusions it is what it was before there were any, so undoing one
    makes the earlier scores current again."""
    if exclusions:
        return fingerprint(source, *references, exclusions)
    return fingerprint(source, *references)


def next_revision(corpus: Corpus, *, is_correction: bool = False) -> None:
    if is_correction:
        earlier = [corpus.fingerprint, *corpus.earlier_fingerprints]
        corpus.earlier_fingerprints = earlier[:_REVISIONS_REMEMBERED]
    else:
        corpus.earlier_fingerprints = []
    corpus.revision += 1
    take_stock(corpus)


def take_stock(corpus: Corpus) -> None:
    references = list(Reference.objects.filter(corpus=corpus))
    digests = [reference.digest for reference in references]
    corpus.fingerprint = fingerprint_of(corpus.source_digest, digests, corpus.exclusion_digest)
    excluded = corpus.exclusions.values("number")
    corpus.has_references = any(
        reference.texts.filter(text__regex=r"\S").exclude(number__in=excluded).exists()
        for reference in references
    )
    corpus.save(
        update_fields=[
            "revision",
            "fingerprint",
            "has_references",
            "exclusion_digest",
            "earlier_fingerprints",
        ]
    )
