"""A large project, made of WMT22 de-en over and over."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import data_folder, read_lines

FILES = {"source": "sources/*", "reference": "references/*.A.*", "docs": "de-en.docs"}


@contextmanager
def started(home: Path) -> Iterator[None]:
    """Django in this process. Commands started meanwhile share the home."""
    os.environ |= {"EVALHUB_HOME": str(home), "DATABASE_URL": "", "EVALHUB_BROKER_URL": ""}
    from evalhub.embedded.startup import application

    with application():
        yield


class Texts:
    def __init__(self, size: int) -> None:
        self.size = size
        self.folder = data_folder() / "wmt22/de-en"
        self.outputs = sorted(self.folder.glob("system-outputs/*"))

    def lines(self, path: Path, mark: str = "r") -> Iterator[str]:
        """Each round ends its lines in a new word, so that none repeats."""
        lines = read_lines(path)
        return (f"{lines[n % len(lines)]} {mark}{n // len(lines)}" for n in range(self.size))

    def output(self, number: int) -> Iterator[str]:
        return self.lines(self.outputs[number % len(self.outputs)])

    def write(self, folder: Path) -> None:
        """As the files `source`, `reference`, `docs` and `output`."""
        columns = {name: self.lines(next(self.folder.glob(x))) for name, x in FILES.items()}
        for name, lines in (columns | {"output": self.output(4)}).items():
            with (folder / name).open("w", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in lines)

    def store(self, versions: int, name: str = "big"):
        """Two versions of each system, whose scoring is queued and not sent."""
        from django.db import transaction

        from evalhub.accounts.services import ensure_project
        from evalhub.exchange import imports
        from evalhub.formats.files import InputFile
        from evalhub.home import home
        from evalhub.jobs.services import kept_here
        from evalhub.systems.services import ensure_version

        self.write(home())
        source, reference, docs = (InputFile.open(home() / part) for part in FILES)
        project = ensure_project("default")
        files = {"source": source, "references": [reference]}
        corpus = imports.import_corpus(project, name, **files, docs=docs, languages="de-en").corpus
        for number in range(versions):
            with kept_here(), transaction.atomic():
                version = ensure_version(project, f"mt{number // 2}@{number % 2 + 1}")
                imports.store_output(corpus, version, self.output(number))
        return corpus
