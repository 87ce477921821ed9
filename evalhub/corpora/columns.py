"""Columns of text in the database: written by COPY, read a batch at a time."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

import orjson
from django.db import connection
from django.db.models import QuerySet

from evalhub.core.bulk import InArray, copy_rows
from scoring.arrays import Array
from scoring.text.codes import Code, CodedText, codes_of, shown, with_codes

Numbered = list[tuple[int, str]]


class Digest:
    """The fingerprint of a column, however it is cut into batches. Empty texts do not count."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self.has_text = False

    def add(self, texts: Numbered) -> None:
        self._hash.update("".join([f"{n}\0{text}\0" for n, text in texts if text]).encode())
        self.has_text = self.has_text or any(text.strip() for _, text in texts)

    def __str__(self) -> str:
        return self._hash.hexdigest()


class ColumnWriter:
    """Fingerprints a column and stores it as `texts`. One that is not `is_new` is stored already,
    and is only fingerprinted, to compare a file with it."""

    def __init__(self, texts: Any, is_new: bool = True) -> None:
        self.texts = texts
        self.is_new = is_new
        self.digest = Digest()
        self.codes_digest = Digest()

    def write(self, batch: Numbered) -> None:
        self.digest.add(batch)
        marked: Numbered = [(number, text) for number, text in batch if isinstance(text, CodedText)]
        self.codes_digest.add([(number, shown(text)) for number, text in marked])
        if not self.is_new:
            self._add_codes(marked)
            return
        owner = self.texts.instance.pk
        columns = f"{self.texts.field.column} number text"
        if marked:
            rows = ((owner, number, text, codes_json(text)) for number, text in batch if text)
            copy_rows(self.texts.model, f"{columns} codes", rows)
        else:
            copy_rows(self.texts.model, columns, ((owner, n, text) for n, text in batch if text))

    def _add_codes(self, marked: Numbered) -> None:
        """Text that was stored from a format without codes gets them."""
        if self.texts is not None:
            update_json(self.texts, "codes", [(n, codes_json(text)) for n, text in marked])


def codes_json(text: str) -> str | None:
    codes = codes_of(text)
    return orjson.dumps(list(map(tuple, codes))).decode() if codes else None


def update_json(texts: Any, column: str, values: Sequence[tuple[int, str | None]]) -> int:
    """Adds `codes` or `attributes` to one owner's rows, and says how many changed. Stored codes
    stay as they are, and so do attributes that are not given."""
    if not values:
        return 0
    merged = f"coalesce({column}, given)"
    if column == "attributes":
        merged = f"coalesce({column}, '{{}}') || given"
    numbers = [number for number, _ in values]
    statement = f"""
        UPDATE {texts.model._meta.db_table} SET {column} = {merged}
        FROM unnest(%s::int[], %s::jsonb[]) AS sent(wanted, given)
        WHERE {texts.field.column} = %s AND number = wanted
          AND {column} IS DISTINCT FROM {merged}"""
    with connection.cursor() as cursor:
        cursor.execute(statement, [numbers, [value for _, value in values], texts.instance.pk])
        return int(cursor.rowcount)


def at_numbers(rows: QuerySet, numbers: Sequence[int]) -> QuerySet:
    if not numbers:
        return rows.none()
    low = min(numbers)
    high = max(numbers)
    if high - low + 1 == len(set(numbers)):
        return rows.filter(number__range=(low, high))
    return rows.filter(InArray("number", numbers))


def texts_at(rows: QuerySet, numbers: Sequence[int]) -> list[str]:
    found = dict(at_numbers(rows, numbers).values_list("number", "text"))
    return [found.get(number, "") for number in numbers]


def coded_texts_at(rows: QuerySet, numbers: Sequence[int]) -> list[str]:
    """The same, with their inline codes."""
    stored = at_numbers(rows, numbers).values_list("number", "text", "codes")
    found = {number: coded(text, codes) for number, text, codes in stored}
    return [found.get(number, "") for number in numbers]


def coded(text: str, stored_codes: Iterable[Sequence[Any]] | None) -> str:
    return with_codes(text, starmap(Code, stored_codes)) if stored_codes else text


class Counted:
    """Rows for a paginator, which would otherwise count them all. If they are `numbered` from 1
    with no gap, a late page costs no more than the first."""

    def __init__(self, rows: QuerySet, size: int, numbered: bool = True) -> None:
        self.rows = rows
        self.size = size
        self.numbered = numbered

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, span: slice) -> QuerySet:
        if not self.numbered:
            return self.rows[span]
        return self.rows.filter(number__range=(span.start + 1, span.stop)).order_by("number")


class StoredColumn:
    """Lets `scoring` read stored text without holding all of it."""

    def __init__(self, rows: QuerySet, size: int) -> None:
        self.rows = rows
        self.size = size

    def __len__(self) -> int:
        return self.size

    def fetch(self, positions: Array) -> list[str]:
        return texts_at(self.rows, (positions + 1).tolist())
