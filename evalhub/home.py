"""The folder that holds one installation's database and secret."""

import hmac
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import platformdirs


def home() -> Path:
    """It may not exist: asking makes nothing."""
    path = Path(os.environ.get("EVALHUB_HOME") or platformdirs.user_data_path("evalhub"))
    return path.expanduser().resolve()


def make_home() -> None:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def scratch_home() -> Iterator[None]:
    """For the rest of a process that needs an installation to run, and stores nothing in it."""
    with tempfile.TemporaryDirectory(prefix="evalhub-scratch-") as folder:
        os.environ["EVALHUB_HOME"] = folder
        yield


def has_no_database() -> bool:
    return not os.environ.get("DATABASE_URL") and not (home() / "postgres").exists()


def open_private(path: Path, mode: str) -> IO[str]:
    """A home that EvalHub did not make may be open to all, so each file in it guards itself."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def close_to_others(path: Path) -> None:
    """A link or a mount was put there by someone else, and is left as it is."""
    with suppress(OSError):  # it may be missing, or on a volume that cannot be changed
        status = path.lstat()
        is_ours = status.st_uid == os.geteuid() and not (path.is_symlink() or path.is_mount())
        if is_ours and status.st_mode & 0o077:
            path.chmod(status.st_mode & ~0o077)


def secret() -> str:
    path = home() / "secret"
    if not path.exists():
        make_home()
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
