"""What commands on stored data share: finding things by name, and waiting for jobs."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from evalhub.accounts.models import Project
from evalhub.accounts.validation import named
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from scoring import InputError


def find_project(options: Namespace) -> Project:
    return named(Project.objects.all(), options.project)


def find_corpus(options: Namespace, name: str) -> Corpus:
    corpora = Corpus.objects.filter(project__name=options.project)
    elsewhere = Corpus.objects.filter(name=name).first()
    if elsewhere and not corpora.filter(name=name).exists():
        raise InputError(f"{name} is in the project {elsewhere.project}. Name that with --project.")
    return named(corpora, name)


@contextmanager
def running_jobs() -> Iterator[None]:
    """Run the jobs queued inside here, so that no worker is needed."""
    with jobs.kept_here() as queued:
        yield
    finish(queued)


def finish(queued: Sequence[Job]) -> None:
    for job in queued:
        layout = "{desc} {bar} {percentage:3.0f}%"
        hidden = not sys.stderr.isatty()
        with tqdm(total=1.0, desc=job.title, bar_format=layout, disable=hidden, leave=False) as bar:
            jobs.finish(job, lambda share: bar.update(share - bar.n))  # type: ignore[arg-type]
