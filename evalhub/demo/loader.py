"""Loads the demo through the same services as any user's data."""

from pathlib import Path

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.exchange import imports
from evalhub.formats.files import InputFile

DATA = Path(__file__).parent / "data"
ENGINES = ("Apertium", "FLAN-T5")


@transaction.atomic
def load_demo() -> None:
    """Leaves the project `demo` alone if it exists, since users may have changed it."""
    about = "Business e-mails before and after a glossary update."
    project, is_new = Project.objects.get_or_create(name="demo", defaults={"description": about})
    if not is_new:
        return
    corpus = imports.import_corpus(
        project,
        "business-emails",
        source=_file("source.es"),
        references=[_file("reference.en")],
        docs=_file("documents.tsv"),
        languages="es-en",
        description="Model-written e-mails and references, translated by two real engines.",
    ).corpus
    for engine in ENGINES:
        imports.submit(corpus, f"{engine}@1", file=_file(f"{engine}-1.en"), note="baseline")
        output, glossary = _file(f"{engine}-2.en"), _file("glossary.tsv")
        imports.submit(
            corpus, f"{engine}@2", file=output, glossary=glossary, note="glossary update"
        )


def _file(name: str) -> InputFile:
    return InputFile.open(DATA / name)
