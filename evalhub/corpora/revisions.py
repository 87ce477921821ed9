"""What scores are made against. Each change to it is a revision, and makes them stale."""

from collections.abc import Iterable

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus, Reference


def fingerprint_of(source: str, references: Iterable[object], exclusions: str) -> str:
    """From digests. With no exclusions it is what it was before there were any, so undoing one
    makes the earlier scores current again."""
    if exclusions:
        return fingerprint(source, *references, exclusions)
    return fingerprint(source, *references)


def next_revision(corpus: Corpus) -> None:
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
    corpus.save(update_fields=["revision", "fingerprint", "has_references", "exclusion_digest"])
