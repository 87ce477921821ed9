"""The rows of a Parquet file as objects, a batch at a time."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evalhub.formats import limits
from evalhub.formats.files import InputFile, megabytes
from evalhub.formats.json_values import Number, Objects
from scoring import InputError

_BATCH_ROWS = 256


def objects(file: InputFile) -> Objects:
    for number, row in enumerate(_rows(file), 1):
        yield number, _as_json(row)


def _rows(file: InputFile) -> Iterator[dict[str, Any]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    unpacked = 0
    try:
        # Without a buffer's size, each column of a whole row group is read at once.
        table = ParquetFile(file.rewound(), buffer_size=limits.MEGABYTE, pre_buffer=False)
        # Python has no type for the nanoseconds that pandas writes.
        schema = pyarrow.schema(
            field.with_type(pyarrow.string()) if pyarrow.types.is_timestamp(field.type) else field
            for field in table.schema_arrow
        )
        for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
            unpacked += batch.nbytes
            if unpacked > limits.FILE_BYTES:
                limit = megabytes(limits.FILE_BYTES)
                raise file.error(f"unpacked, it is larger than the limit of {limit}.")
            yield from batch.cast(schema).to_pylist(maps_as_pydicts="strict")
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise file.error(f"it cannot be read as Parquet: {error}") from error


def _as_json(value: Any) -> Any:
    """What the same value is when it is read from JSON."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, dict):
        return {str(name): _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_as_json(inner) for inner in value]
    if isinstance(value, int | float | Decimal):
        return Number(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return _text_or_none(value)
    return str(value)


def _text_or_none(data: bytes) -> str | None:
    """Some writers do not mark text as such. Other bytes, such as a recording, are left out."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None
