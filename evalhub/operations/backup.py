"""One file with every table and stored file.

Tables are kept as COPY text with the migrations that shaped them, and not as pg_dump's output, so
that a backup moves between PostgreSQL versions, and opens in any later EvalHub.
"""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalhub.operations.schema import applied, migrate, require_known
from scoring import InputError

FORMAT = 1
_MANIFEST = "evalhub-backup.json"
_CHUNK = 1 << 20
_NOT_KEPT = {"django_migrations", "django_session", "jobs_pulse"}
_MADE_BY_A_START = {
    "accounts_project": "name = 'default'",
    "accounts_user": "username = 'admin' AND password LIKE '!%'",
    **dict.fromkeys(["accounts_change", "auth_permission", "django_content_type"], "true"),
    **dict.fromkeys(["axes_accesslog", "axes_accessattempt", *_NOT_KEPT], "true"),
}
"""The rows that an installation has before anybody has stored anything."""


def _tables() -> list[str]:
    """By name and not by model, since the database may be older than the code."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return sorted(
        name for name in connection.introspection.table_names() if name.startswith(prefixes)
    )


def _secret_check() -> str:
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()[:16]


def _stored_files(folder: str = "") -> Iterator[str]:
    folders, names = default_storage.listdir(folder) if default_storage.exists(folder) else ([], [])
    yield from (f"{folder}{name}" for name in names)
    for name in folders:
        yield from _stored_files(f"{folder}{name}/")


def write(path: Path) -> dict[str, Any]:
    """From one snapshot, so the server can keep running. Only its owner can read the file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.touch(0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _write_all(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return manifest


@transaction.atomic
def _write_all(archive: zipfile.ZipFile) -> dict[str, Any]:
    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        tables = {
            name: _write_table(archive, cursor, name) for name in _tables() if name not in _NOT_KEPT
        }
    # A file is written before the row that names it, so all that the snapshot names are there.
    for name in _stored_files():
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as file,
            archive.open(zipfile.ZipInfo(f"files/{name}"), "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(file, member, _CHUNK)
    manifest = {
        "format": FORMAT,
        "evalhub": version("evalhub"),
        "made": timezone.now().isoformat(timespec="seconds"),
        "secret_check": _secret_check(),
        "migrations": sorted(applied()),
        "tables": tables,
    }
    archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _copy(table: str, columns: list[str], direction: str) -> str:
    quote = connection.ops.quote_name
    return f"COPY {quote(table)} ({', '.join(map(quote, columns))}) {direction}"


def _columns(cursor: Any, table: str) -> list[str]:
    return [column.name for column in connection.introspection.get_table_description(cursor, table)]


def _write_table(archive: zipfile.ZipFile, cursor: Any, table: str) -> list[str]:
    columns = _columns(cursor, table)
    rows = bytearray()
    with archive.open(f"tables/{table}", "w", force_zip64=True) as member:
        with (
            connection.wrap_database_errors,
            cursor.copy(_copy(table, columns, "TO STDOUT")) as copy,
        ):
            for row in copy:
                rows += row
                if len(rows) > _CHUNK:
                    member.write(rows)
                    rows.clear()
        member.write(rows)
    return columns


def restore(path: Path) -> dict[str, Any]:
    """All of it or none. The manifest says too whether this installation has the same secret."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"{path} was made by EvalHub {manifest['evalhub']}. Upgrade first."
                )
            _restore_all(archive, manifest)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError, EOFError) as error:
        raise InputError(f"{path} is not a whole EvalHub backup: {error}") from error
    except DatabaseError as error:
        raise InputError(f"Nothing was restored: {error}") from error
    migrate()
    return dict(manifest, same_secret=manifest["secret_check"] == _secret_check())


@transaction.atomic
def _restore_all(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    shaped_by = [tuple(name) for name in manifest["migrations"]]
    require_known(shaped_by, "This backup")
    with connection.cursor() as cursor:
        _drop_if_empty(cursor)
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        executor.migrate(
            list({node[0]: node for node in sorted(shaped_by) if node in graph}.values())
        )
        with _foreign_keys_checked_last(cursor):
            for table in filter(manifest["tables"].__contains__, _tables()):
                with archive.open(f"tables/{table}") as member:
                    _restore_table(cursor, table, manifest["tables"][table], member)
    for name in archive.namelist():
        if name.startswith("files/"):
            _restore_file(archive, name)


@contextmanager
def _foreign_keys_checked_last(cursor: Any) -> Iterator[None]:
    """A key that is added is checked by one join, and one that is there by a query a row."""
    cursor.execute(
        """SELECT relname, conname, pg_get_constraintdef(k.oid)
           FROM pg_constraint k JOIN pg_class t ON t.oid = conrelid
           WHERE contype = 'f' AND relname = ANY(%s) AND pg_table_is_visible(t.oid)""",
        [_tables()],
    )
    keys = cursor.fetchall()
    for table, name, _ in keys:
        cursor.execute(f'ALTER TABLE "{table}" DROP CONSTRAINT "{name}"')
    yield
    for table, name, definition in keys:
        cursor.execute(f'ALTER TABLE "{table}" ADD CONSTRAINT "{name}" {definition}')


def _drop_if_empty(cursor: Any) -> None:
    tables = _tables()
    for table in tables:
        cursor.execute(f'LOCK TABLE "{table}"')
        cursor.execute(
            f'SELECT 1 FROM "{table}" WHERE NOT ({_MADE_BY_A_START.get(table, "false")}) LIMIT 1'
        )
        if cursor.fetchone():
            raise InputError(
                "This installation has data, and a restore never overwrites any. Set EVALHUB_HOME "
                "to a new folder, or DATABASE_URL to an empty database."
            )
    for table in tables:
        cursor.execute(f'DROP TABLE "{table}" CASCADE')


def _restore_table(cursor: Any, table: str, columns: list[str], member: IO[bytes]) -> None:
    if set(columns) != set(_columns(cursor, table)):
        raise InputError(f"The backup's table {table} is not as its migrations made it.")
    with connection.wrap_database_errors, cursor.copy(_copy(table, columns, "FROM STDIN")) as copy:
        while chunk := member.read(_CHUNK):
            copy.write(chunk)
    for sequence in connection.introspection.get_sequences(cursor, table):
        newest = f'SELECT max("{sequence["column"]}") FROM "{table}"'
        cursor.execute(f"SELECT setval(%s, ({newest}))", [sequence["name"]])
    cursor.execute(f'ANALYZE "{table}"')


def _restore_file(archive: zipfile.ZipFile, name: str) -> None:
    path = PurePosixPath(name).relative_to("files")
    if ".." in path.parts:
        raise InputError(f"The backup holds a file with the name {name!r}.")
    with archive.open(name) as member:
        default_storage.save(str(path), File(member))
