"""PostgreSQL's advisory locks. They end with their holder's connection, so need no heartbeat."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


@contextmanager
def advisory_lock(
    kind: str, number: int | str, *, wait: bool = True, shared: bool = False
) -> Iterator[bool]:
    """Hold the lock, and yield whether it was had. With `wait` it always is."""
    key = _key(kind, number)
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    mode = "_shared" if shared else ""
    acquired = _call(function + mode, key) is not False
    try:
        yield acquired
    finally:
        if acquired:
            with suppress(Error):  # a lost connection has let go already
                _call(f"pg_advisory_unlock{mode}", key)


def is_held(kind: str, number: int | str) -> bool:
    """It looks without taking the lock, and so gets in nobody's way."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
               WHERE locktype = 'advisory' AND datname = current_database()
               AND (classid::bigint << 32 | objid::bigint) = %s""",
            [_key(kind, number)],
        )
        return bool(cursor.rowcount)


def _key(kind: str, number: int | str) -> int:
    digest = hashlib.sha256(f"{kind}:{number}".encode()).digest()
    return int.from_bytes(digest[:8], signed=True)


def _call(function: str, key: int) -> object:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [key])
        return cursor.fetchone()[0]
