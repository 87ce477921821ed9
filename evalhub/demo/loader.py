"""Loads the demo through the same services as any user's data."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.calibration import services as calibration
from evalhub.corpora.models import Corpus
from evalhub.demo.campaigns import add_campaigns
from evalhub.exchange import imports
from evalhub.formats.files import InputFile
from evalhub.judging.models import Campaign
from evalhub.judging.session.links import open_path
from evalhub.rankers import services as rankers
from evalhub.rankers.recipes import Recipe, find_output
from evalhub.reports.services import request_report
from evalhub.schedules import services as schedules

DATA = Path(__file__).parent / "data"
ENGINES = ("Apertium", "FLAN-T5")
JobRunner = Callable[[], AbstractContextManager[None]]


def load_demo(run_jobs: JobRunner) -> str:
    """Returns the path of an open link to judge by, if there is one.

    A project `demo` that exists is left alone, since users may have changed it.
    """
    about = "Business e-mails before and after a glossary update."
    with transaction.atomic():
        project, new = Project.objects.get_or_create(name="demo", defaults={"description": about})
        if new:
            _fill(project, run_jobs)
    campaigns = Campaign.objects.filter(corpus__project=project)
    return next(filter(None, map(open_path, campaigns)), "")


def _fill(project: Project, run_jobs: JobRunner) -> None:
    """Each step needs the jobs before it to be done."""
    recipe = Recipe(["business-emails:Apertium@2"], label="chrf", pseudo_references=["FLAN-T5"])
    with run_jobs():
        add_campaigns(corpus := _translated_corpus(project))
        _incoming_corpus(project)
    with run_jobs():
        calibration.refresh(corpus)
        rankers.train(project, "emails", recipe)
    ranker = project.rankers.get()
    batch = find_output(project, "incoming-emails:Apertium")
    with run_jobs():
        rankers.evaluate(ranker, batch)
        rankers.rank(ranker, batch)
    with run_jobs():
        request_report(project)
    weekly = project.schedules.create(name="weekly", retrain=True, report=True)
    schedules.plan(weekly)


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
        output = _file(f"{engine}-2.en")
        glossary = _file("glossary.tsv")
        imports.submit(
            corpus, f"{engine}@2", file=output, glossary=glossary, note="glossary update"
        )
    return corpus


def _incoming_corpus(project: Project) -> None:
    corpus = imports.import_corpus(
        project,
        "incoming-emails",
        source=_file("incoming/source.es"),
        references=[_file("incoming/reference.en")],
        docs=_file("incoming/documents.tsv"),
        languages="es-en",
        description="Model-written e-mails to rank. The references serve only to check the ranker.",
    ).corpus
    for engine in ENGINES:
        imports.submit(corpus, f"{engine}@2", file=_file(f"incoming/{engine}-2.en"))


def _file(name: str) -> InputFile:
    return InputFile.open(DATA / name)
