"""What shape the database is in, and bringing it up to date."""

from collections.abc import Iterable
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from scoring import InputError


def applied() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def is_installed() -> bool:
    return ("corpora", "0001_initial") in applied()


def require_known(names: Iterable[tuple[str, ...]], what: str) -> None:
    loader = MigrationLoader(None)
    known = {
        *loader.disk_migrations,
        *(x for one in loader.replacements.values() for x in one.replaces),
    }
    if any(name[0] in loader.migrated_apps and name not in known for name in names):
        raise InputError(f"{what} was made by a later EvalHub, or an unreleased one.")


def pending() -> bool:
    if applied() == _in_files():  # every command asks, and loading them all takes a while
        return False
    executor = MigrationExecutor(connection)
    require_known(executor.loader.applied_migrations, "The database")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _in_files() -> set[tuple[str, str]]:
    return {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
