"""Brings Django up on a running, migrated database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.db import OperationalError, connection, connections

from evalhub.embedded.postgres import database
from evalhub.home import database_url
from scoring import InputError


@contextmanager
def application() -> Iterator[None]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    if not database_url().startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must look like postgresql://user:password@host/database.")
    with database():
        django.setup()
        try:
            _migrate()
            yield
        except OperationalError as error:
            raise InputError(f"The database cannot be used: {error}".strip()) from error
        finally:
            connections.close_all()


def _migrate() -> None:
    from django.db.migrations.executor import MigrationExecutor

    from evalhub.jobs.locks import held

    with held("migrate", 0):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
