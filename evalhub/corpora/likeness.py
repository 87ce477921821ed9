"""Whether two columns are much the same text, going by their first segments."""

from collections.abc import Sequence

from django.db.models import QuerySet

from evalhub.corpora.columns import texts_at

OPENING_SEGMENTS = 200


def opening_of(rows: QuerySet) -> list[str]:
    return texts_at(rows, range(1, OPENING_SEGMENTS + 1))


def share_alike(first: Sequence[str], second: Sequence[str]) -> float:
    """Of the segments that either has."""
    pairs = [(one.strip(), other.strip()) for one, other in zip(first, second, strict=False)]
    alike = [one == other for one, other in pairs if one or other]
    return sum(alike) / len(alike) if alike else 0
