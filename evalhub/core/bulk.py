"""Many rows at a time: batches, COPY, and columns of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from django.db import connection
from django.db.models import F, Lookup, Model, QuerySet

from scoring.arrays import Array

BATCH_ROWS = 5000
T = TypeVar("T")


def in_batches(items: Iterable[T]) -> Iterator[list[tuple[int, T]]]:
    """The items with their numbers, from 1."""
    numbered = enumerate(items, 1)
    while batch := list(islice(numbered, BATCH_ROWS)):
        yield batch


def spans(size: int) -> Iterator[range]:
    """The numbers from 1 to `size`, a batch at a time."""
    return (range(at, min(at + BATCH_ROWS, size + 1)) for at in range(1, size + 1, BATCH_ROWS))


def copy_rows(table: type[Model] | str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
    quoted = ", ".join(map(connection.ops.quote_name, columns.split()))
    name = table if isinstance(table, str) else table._meta.db_table
    statement = f"COPY {name} ({quoted}) FROM STDIN"
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as copy,
    ):
        for row in rows:
            copy.write_row(row)


def number_columns(rows: QuerySet, columns: Sequence[str], joined: str = "") -> Array:
    """SQL expressions over the rows, as an array with a row for each, ordered by the first."""
    return packed_columns(*rows.order_by().query.sql_with_params(), columns, joined)


def packed_columns(
    query: str, parameters: Sequence[Any], columns: Sequence[str], joined: str = ""
) -> Array:
    """PostgreSQL packs them into one value, which spares a Python object for every number."""
    packed = " || ".join(f"float8send(({column})::float8)" for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT string_agg({packed}, '') FROM ({query}) found {joined}", parameters)
        table = np.frombuffer(cursor.fetchone()[0] or b"", ">f8").reshape(-1, len(columns)).T
    return np.asarray(table.astype(float)[:, np.argsort(table[0], kind="stable")])


class InArray(Lookup):
    """`field__in` with the values as one array, which for thousands is many times faster."""

    prepare_rhs = False

    def __init__(self, field: str, values: Iterable[Any]) -> None:
        super().__init__(F(field), list(values))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", [*parameters, self.rhs]
