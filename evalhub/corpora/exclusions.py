"""Keeps segments out of scores, such as a test set's canary, and takes them back in."""

import re
from collections.abc import Collection
from copy import copy
from typing import NamedTuple

import numpy as np
from django.db import transaction

from evalhub.core.bulk import InArray, copy_rows
from evalhub.core.changes import record
from evalhub.core.edits import locked
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus, Exclusion
from evalhub.corpora.revisions import next_revision, take_stock
from evalhub.corpora.services import excluded_numbers
from scoring import InputError
from scoring.arrays import Array


class ExclusionChange(NamedTuple):
    changed: int
    excluded: int
    """How many segments are excluded now."""

    def __str__(self) -> str:
        outcome = f"Segments changed: {self.changed:,}." if self.changed else "Nothing has changed."
        return f"{outcome} Excluded from scores now: {self.excluded:,}."


def numbers_in(corpus: Corpus, text: str) -> list[int]:
    """From a list such as `1, 5-7`."""
    numbers: set[int] = set()
    for part in filter(str.strip, text.split(",")):
        found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise InputError(f"Give segments as numbers and ranges, such as 1,5-7, not {part!r}.")
        first = int(found[1])
        last = int(found[2] or found[1])
        _check_numbers(corpus, [first, last])
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def as_ranges(numbers: Array) -> str:
    """The reverse of `numbers_in`."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1) if len(numbers) else []
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


@transaction.atomic
def change(
    corpus: Corpus, exclude: Collection[int] = (), include: Collection[int] = ()
) -> ExclusionChange:
    """The corpus gets a new revision, unless all was so already."""
    _check_numbers(corpus, [*exclude, *include])
    if both := set(exclude) & set(include):
        raise InputError(f"Segment {min(both)} cannot be both excluded and included.")
    corpus = locked(copy(corpus))
    before = excluded_numbers(corpus)
    added = np.setdiff1d(list(exclude), before)
    removed = np.intersect1d(list(include), before)
    if changed := len(added) + len(removed):
        corpus.exclusions.filter(InArray("number", map(int, removed))).delete()
        _add(corpus, list(map(int, added)))
        next_revision(corpus)
        record("Changed", corpus, f"excluded segments, in revision {corpus.revision}")
    return ExclusionChange(changed, len(before) + len(added) - len(removed))


def begin_with(corpus: Corpus, numbers: Collection[int]) -> None:
    """For a new corpus, whose file says which."""
    _add(corpus, numbers)
    take_stock(corpus)


def _add(corpus: Corpus, numbers: Collection[int]) -> None:
    copy_rows(Exclusion, "corpus_id number", ((corpus.pk, number) for number in numbers))
    excluded = list(corpus.exclusions.order_by("number").values_list("number", flat=True))
    if len(excluded) == corpus.segment_count:
        raise InputError(f"That would exclude every segment of {corpus}.")
    corpus.exclusion_digest = fingerprint(*excluded) if excluded else ""


def _check_numbers(corpus: Corpus, numbers: Collection[int]) -> None:
    for number in numbers:
        if not 1 <= number <= corpus.segment_count:
            raise InputError(f"{corpus} has segments 1 to {corpus.segment_count}, and no {number}.")
