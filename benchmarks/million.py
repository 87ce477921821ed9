"""Time and peak memory of each command on a million segments. Pass another size to change it."""

import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.common import data_folder, read_lines, run_process

FILES = {
    "source": "sources/*",
    "reference": "references/*.A.*",
    "output": "system-outputs/*Online-B*",
}


def write_corpus(folder: Path, size: int) -> None:
    """WMT22 de-en over and over. Each round ends its lines in a new word, so that none repeats."""
    for name, pattern in (FILES | {"docs": "de-en.docs"}).items():
        lines = read_lines(next((data_folder() / "wmt22/de-en").glob(pattern)))
        with (folder / name).open("w", encoding="utf-8") as file:
            for number in range(size):
                file.write(f"{lines[number % len(lines)]} r{number // len(lines)}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_corpus(folder, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        files = [f"--{name}={folder / name}" for name in ("source", "reference", "docs")]
        commands = {
            "first start": ["user", "add", "someone"],
            "import corpus": ["import", "corpus", "big", *files, "-l", "de-en"],
            "submit, with all seven metrics": ["submit", "big", "mt@1", folder / "output"],
            "results": ["results", "big"],
            "export corpus": ["export", "corpus", "big"],
        }
        environment = {"EVALHUB_HOME": f"{folder}/home", "DATABASE_URL": ""}
        rows = [[name, *run_process("evalhub", *c, **environment)] for name, c in commands.items()]
    print(tabulate(rows, ["Command", "Seconds", "Peak MB"], "github", floatfmt=("", ".1f", ".0f")))
