"""Loads the demo through the same services as any user's data."""

from pathlib import Path

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.calibration import services as calibration
from evalhub.corpora.models import Corpus
from evalhub.demo.campaigns import add_campaigns
from evalhub.exchange import imports
from evalhub.formats.files import InputFile
from evalhub.judging.links import open_path
from evalhub.judging.models import Campaign

DATA = Path(__file__).parent / "data"
ENGINES = ("Apertium", "FLAN-T5")


@transaction.atomic
def load_demo() -> str:
    """Returns the path of an open link to judge by, if there is one.

    A project `demo` that exists is left alone, since users may have changed it.
    """
    about = "Business e-mails before and after a glossary update."
    project, is_new = Project.objects.get_or_create(name="demo", defaults={"description": about})
    if is_new:
        add_campaigns(corpus := _translated_corpus(project))
        calibration.refresh(corpus)
    campaigns = Campaign.objects.filter(corpus__project=project)
    return next(filter(None, map(open_path, campaigns)), "")


def _translated_corpus(project: Project) -> Corpus:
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
    return corpus


def _file(name: str) -> InputFile:
    return InputFile.open(DATA / name)
