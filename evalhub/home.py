"""The folder that holds one installation's database and secret."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs


def home() -> Path:
    path = Path(os.environ.get("EVALHUB_HOME") or platformdirs.user_data_path("evalhub"))
    path = path.expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def secret() -> str:
    path = home() / "secret"
    if not path.exists():
        # Linking a finished file lets two first commands race without either reading half a key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()


def runtime_folder() -> Path:
    """For the embedded database's socket, whose path may not pass about 100 bytes."""
    name = hmac.new(secret().encode(), bytes(home()), "sha256").hexdigest()[:20]
    return Path("/tmp") / f"evalhub-{name}"


def database_url() -> str:
    if url := os.environ.get("DATABASE_URL"):
        return url
    return f"postgresql://evalhub@{quote(str(runtime_folder() / 'socket'), safe='')}/postgres"
