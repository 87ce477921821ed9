#!/usr/bin/env python3
"""Django's commands, with the embedded database running unless DATABASE_URL names another."""

import os
import sys
from pathlib import Path

VENV = Path(__file__).resolve().parent / ".venv"

if __name__ == "__main__":
    if sys.prefix == sys.base_prefix and VENV.exists():  # use what ./run installed
        os.execv(VENV / "bin" / "python", [VENV / "bin" / "python", *sys.argv])

    from django.core.management import execute_from_command_line

    from evalhub.embedded.postgres import database

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.settings")
    with database():
        execute_from_command_line(sys.argv)
