"""EvalHub's settings, in a home that the test run makes and removes."""

import atexit
import os
import shutil
import tempfile

os.environ["EVALHUB_HOME"] = tempfile.mkdtemp(prefix="evalhub-tests-")
os.environ.pop("DATABASE_URL", None)  # never a developer's own database
os.environ.pop("EVALHUB_BROKER_URL", None)
atexit.register(shutil.rmtree, os.environ["EVALHUB_HOME"], ignore_errors=True)

from evalhub.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher"
]  # the real one is slow on purpose
