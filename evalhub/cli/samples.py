"""`evalhub samples`."""

import shutil
from argparse import Namespace
from importlib.resources import files

from evalhub_client.cli.output import present


def samples(options: Namespace) -> None:
    shutil.copytree(str(files("evalhub.demo") / "data"), options.folder)
    present(options, {"folder": options.folder}, f"The demo's files are in {options.folder}.")
