"""Brings Django up on a running, migrated database."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import django
from django.db import Error, InterfaceError, OperationalError, connections

from evalhub.embedded.postgres import database
from evalhub.home import database_url, has_no_database, home
from scoring import InputError


@contextmanager
def application(migrate: bool = True, may_begin: bool = True) -> Iterator[None]:
    """Unless it `may_begin` an installation, it refuses where there is none, and makes nothing."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalhub.settings"
    if not may_begin:
        _require_home()
    if not database_url().startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must look like postgresql://user:password@host/database.")
    with database():
        django.setup()
        gc.freeze()  # or the next imports would set off a scan of all that has been loaded
        from evalhub.core.changes import Actor, acting
        from evalhub.core.validation import as_refusal
        from evalhub.embedded.permissions import close_earlier_files

        try:
            if not may_begin:
                _require_tables()
            close_earlier_files()
            if migrate:
                _upgrade()
            with acting(Actor(lambda: os.environ.get("USER") or "An operator", "command")):
                yield
        except Error as error:
            if refusal := as_refusal(error):
                raise refusal from error
            if isinstance(error, OperationalError | InterfaceError):
                cause = str(error).splitlines()[0]
                raise InputError(f"The database cannot be used: {cause}") from error
            raise
        finally:
            connections.close_all()


def _require_home() -> None:
    if has_no_database():
        raise _no_installation()
    has_secret = os.environ.get("EVALHUB_SECRET_KEY") or (home() / "secret").exists()
    if os.environ.get("DATABASE_URL") and not has_secret:  # a new one would sign useless links
        raise InputError(
            f"There is no EvalHub home at {home()}. Set EVALHUB_HOME to the one that goes with "
            "DATABASE_URL, or EVALHUB_SECRET_KEY to the installation's secret."
        )


def _require_tables() -> None:
    """An outside database may be empty or another program's, and a failed restore leaves none."""
    from evalhub.core.locks import advisory_lock
    from evalhub.operations import schema

    with advisory_lock("migrate", 0):  # waits for a first start that is under way
        if not schema.is_installed():
            raise _no_installation()


def _no_installation() -> InputError:
    place = f"at {home()}. Check EVALHUB_HOME"
    if os.environ.get("DATABASE_URL"):
        place = "in the database that DATABASE_URL names. Check it"
    return InputError(
        f"There is no EvalHub installation {place}, or begin one with "
        "evalhub import corpus, serve or restore."
    )


def _upgrade() -> None:
    """An outside database is its operator's to back up."""
    from evalhub.core.locks import advisory_lock
    from evalhub.operations import schema

    with advisory_lock("migrate", 0):
        if not schema.pending():
            return
        if schema.applied() and not os.environ.get("DATABASE_URL"):
            from evalhub.operations import backup

            path = home() / "backups" / f"before-upgrade-{datetime.now():%Y%m%d-%H%M%S}.zip"
            print(f"Upgrading the database, after a backup to {path}.", file=sys.stderr)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            backup.write(path)
        schema.migrate()
