"""Glossaries, and the word frequencies that LTV can take as its background."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from evalhub.formats import limits, tables
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.readers import check_row, rows_of
from evalhub.formats.records import Reading, Term
from scoring import Background

T = TypeVar("T")
_TABLES = {"text": "csv", "csv": "csv", "tsv": "tsv", "xlsx": "xlsx"}
_BACKGROUND_HEADINGS = {"word", "count", "documents"}
_WHOLE_NUMBER = re.compile(r"(\d{1,3}(?:[.,' \u00a0\u202f]\d{3}){1,4}|\d{1,15})(?:[.,]0{1,2})?")


def read_glossary(file: InputFile, reading: Reading) -> list[Term]:
    terms = []
    kind = _TABLES.get(format_of(file))
    if kind == "tsv" and "\t" not in next(file.chunks()):
        kind = "csv"  # a glossary has two columns, so another separator parts them
    rows = tables.read(kind, file, reading, short_texts=True) if kind else rows_of(file, reading)
    for row in _limited(file, rows):
        check_row(file, row)
        target = next(iter((row.references or row.translations).values()), "").strip()
        if row.source.strip() and target:
            terms.append(Term(row.source.strip(), target))
        else:
            reading.notice(file, "entries that lack a source or a target term are left out.")
    if not terms:
        raise file.error("it has no pairs of a source term and a target term.")
    return terms


def read_background(file: InputFile) -> Background:
    """A table of word, count and documents. The row `*` gives the totals."""

    def header_score(cells: list[str]) -> int:
        return len(_BACKGROUND_HEADINGS & {cell.strip().lower() for cell in cells})

    words: dict[str, tuple[int, int]] = {}
    order = [0, 1, 2]
    for line, cells in _limited(
        file, tables.cells_of(file, _TABLES.get(format_of(file), "csv"), header_score)
    ):
        cells = [cell.strip() for cell in cells] + [""] * (max(order) + 1)
        if header_score(cells) == 3:
            order = [
                [cell.lower() for cell in cells].index(x) for x in ("word", "count", "documents")
            ]
            continue
        word, *counts = (cells[index] for index in order)
        numbers = [int(re.sub(r"\D", "", n[1])) for n in map(_WHOLE_NUMBER.fullmatch, counts) if n]
        if len(numbers) == 2:
            words[word] = numbers[0], numbers[1]
        elif word == "*" or (words and any(cells)):
            raise file.error("each row must be a word, its count and its documents.", line)
    if "*" not in words:
        raise file.error("it needs a row * with the total words and documents.")
    total_words, total_documents = words.pop("*")
    return Background(words, total_words, total_documents)


def _limited(file: InputFile, entries: Iterable[T]) -> Iterator[T]:
    for count, entry in enumerate(entries, 1):
        if count > limits.WORD_LIST_ENTRIES:
            raise file.error(f"it passes the limit of {limits.WORD_LIST_ENTRIES:,} entries.")
        yield entry
