"""`evalhub backup` and `restore`."""

from argparse import Namespace
from pathlib import Path

from evalhub.core.locks import advisory_lock
from evalhub.operations import backup as backups
from evalhub.rankers import files
from evalhub_client.cli.output import present, say
from evalhub_client.cli.progress import clock


def backup(options: Namespace) -> None:
    path = Path(options.file).resolve()
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not a plain file.")
    files.require_folder()
    with clock("Backing up"):
        made = backups.write(path)["made"]
        size = path.stat().st_size
    present(
        options,
        {"file": str(path), "made": made, "bytes": size},
        f"Wrote {path} ({size / 1e6:,.1f} MB).",
    )


def restore(options: Namespace) -> None:
    with advisory_lock("migrate", 0), clock("Restoring"):
        manifest = backups.restore(Path(options.file))
    summary = {name: manifest[name] for name in ("made", "same_secret")}
    present(options, summary, f"Restored the backup of {manifest['made']}.")
    if not manifest["same_secret"]:
        say(
            "This installation has another secret. Give it the old one, or else hand out judges' "
            "links again, and enter engines' keys and webhooks' secrets again."
        )
