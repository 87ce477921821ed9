"""EvalHub's settings, in a home that the test run makes and removes."""

import atexit
import os
import shutil
import tempfile

os.environ["EVALHUB_HOME"] = tempfile.mkdtemp(prefix="evalhub-tests-")
for name in "BROKER_URL CONFIG EMAIL_URL FILES SECRET_KEY URL".split():  # noqa: SIM905
    os.environ.pop(f"EVALHUB_{name}", None)
os.environ.pop("DATABASE_URL", None)  # never a developer's own database
atexit.register(shutil.rmtree, os.environ["EVALHUB_HOME"], ignore_errors=True)

from evalhub.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher"
]  # the real one is slow on purpose
EMAIL_HOST = "test"  # pytest-django keeps the messages in memory
