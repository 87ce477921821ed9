#!/usr/bin/env python3
"""Django's commands, with the embedded database running unless DATABASE_URL names another."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

VENV = Path(__file__).resolve().parent / ".venv"

if __name__ == "__main__":
    if sys.prefix == sys.base_prefix and VENV.exists():  # use what ./run installed
        os.execv(VENV / "bin" / "python", [VENV / "bin" / "python", *sys.argv])

    from django.core.management import execute_from_command_line

    from evalhub.embedded.postgres import database
    from evalhub.home import has_no_database, scratch_home

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")
    # Only migrate begins an installation. Others, such as check, run without leaving a home.
    is_homeless = has_no_database() and sys.argv[1:2] != ["migrate"]
    with scratch_home() if is_homeless else nullcontext(), database():
        execute_from_command_line(sys.argv)
