"""Notices a machine's output that is about to be stored as a reference, and the reverse."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from evalhub.corpora import references
from evalhub.corpora.likeness import OPENING_SEGMENTS, opening_of, share_alike
from evalhub.corpora.models import Corpus
from evalhub.formats.headings import meaning_of
from evalhub.formats.layout import HOW_TO_CHOOSE
from evalhub.formats.records import Reading
from evalhub.systems.services import submissions_of
from scoring import InputError

_MUCH_THE_SAME = 0.95

Confirm = Callable[[str], None]
"""Is given a warning before anything is stored, and may refuse by raising `InputError`."""


class Checked(NamedTuple):
    texts: Iterator[str | None]
    """All of them, though the first have been read."""
    warnings: list[str]

    def confirmed(self, confirm: Confirm | None) -> Iterator[str | None]:
        if confirm and self.warnings:
            confirm(" ".join(self.warnings))
        return self.texts


def check_output(
    corpus: Corpus, system: str, human: bool, texts: Iterable[str | None], reading: Reading
) -> Checked:
    opening, texts = _peek(texts)
    if human or corpus.project.systems.filter(name=system, is_human=True).exists():
        return Checked(texts, [])
    given = [text or "" for text in opening]
    warnings = [
        f"This output is much the same text as reference {reference}, so its scores will say "
        "nothing. If a person wrote it, mark it as a human translation."
        for reference in corpus.references.all()
        if share_alike(given, opening_of(reference.texts.all())) >= _MUCH_THE_SAME
    ]
    if warnings:
        _refuse_the_wrong_column(reading, corpus.attributes)
    return Checked(texts, warnings[:1])


def _refuse_the_wrong_column(reading: Reading, attributes: list[str]) -> None:
    """A table's `target` was taken for lack of a better one, and turns out to be the reference."""
    unused = [
        repr(one.heading[:40])
        for one in reading.columns
        if one.heading
        and not (one.role or meaning_of(one.heading).kind or one.heading in attributes)
    ]
    if unused and not any(one.role == "translation" for one in reading.columns):
        raise InputError(
            f"The table's target column is the corpus's reference. Is the output one of "
            f"{', '.join(unused[:12])}? {HOW_TO_CHOOSE}"
        )


def check_reference(corpus: Corpus, name: str, texts: Iterable[str | None]) -> Checked:
    opening, texts = _peek(texts)
    corrected = references.find(corpus, name)
    stored = opening_of(corrected.texts.all()) if corrected else [""] * OPENING_SEGMENTS
    result = [old if new is None else new for old, new in zip(stored, opening, strict=False)]
    warnings = [
        f"This reference is much the same text as the output of {one.version}, which will score "
        "close to 100 and be favoured over all others."
        for one in submissions_of(corpus).filter(version__system__is_human=False)
        if share_alike(result, opening_of(one.texts.all())) >= _MUCH_THE_SAME
    ]
    return Checked(texts, warnings[-1:])


def _peek(texts: Iterable[str | None]) -> tuple[list[str | None], Iterator[str | None]]:
    rest = iter(texts)
    opening = list(islice(rest, OPENING_SEGMENTS))
    return opening, chain(opening, rest)
