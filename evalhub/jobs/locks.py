"""PostgreSQL's advisory locks. They end with their holder's connection, so need no heartbeat."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


@contextmanager
def held(kind: str, number: int | str, *, wait: bool = True) -> Iterator[bool]:
    """Hold the lock, and yield whether it was had. With `wait` it always is."""
    digest = hashlib.sha256(f"{kind}:{number}".encode()).digest()
    key = int.from_bytes(digest[:8], signed=True)
    acquired = _call("pg_advisory_lock" if wait else "pg_try_advisory_lock", key) is not False
    try:
        yield acquired
    finally:
        if acquired:
            with suppress(Error):  # a lost connection has let go already
                _call("pg_advisory_unlock", key)


def _call(function: str, key: int) -> object:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [key])
        return cursor.fetchone()[0]
