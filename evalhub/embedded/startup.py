"""Brings Django up on a running, migrated database."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import django
from django.db import InterfaceError, OperationalError, connections

from evalhub.embedded.postgres import database
from evalhub.home import database_url, home
from scoring import InputError


@contextmanager
def application(migrate: bool = True) -> Iterator[None]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    if not database_url().startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must look like postgresql://user:password@host/database.")
    with database():
        django.setup()
        from evalhub.accounts.changes import Actor, acting

        try:
            if migrate:
                _upgrade()
            with acting(Actor(lambda: os.environ.get("USER") or "An operator", "command")):
                yield
        except (OperationalError, InterfaceError) as error:
            raise InputError(
                f"The database cannot be used: {str(error).splitlines()[0]}"
            ) from error
        finally:
            connections.close_all()


def _upgrade() -> None:
    """An outside database is its operator's to back up."""
    from evalhub.embedded import schema
    from evalhub.jobs.locks import held

    with held("migrate", 0):
        if not schema.pending():
            return
        if schema.applied() and not os.environ.get("DATABASE_URL"):
            from evalhub.embedded import backup

            path = home() / "backups" / f"before-upgrade-{datetime.now():%Y%m%d-%H%M%S}.zip"
            print(f"Upgrading the database, after a backup to {path}.", file=sys.stderr)
            path.parent.mkdir(exist_ok=True)
            backup.write(path)
        schema.migrate()
