"""What commands on stored data share: finding things by name, and waiting for jobs."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings

from evalhub.accounts.models import Project
from evalhub.accounts.services import ensure_project
from evalhub.cli.errors import JobCrashed
from evalhub.cli.output import say
from evalhub.cli.progress import bar
from evalhub.core.validation import named
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from scoring import InputError


def find_project(options: Namespace) -> Project:
    return named(Project.objects.all(), options.project)


def find_or_make_project(options: Namespace) -> Project:
    """A new one is announced, since its name may be a slip."""
    others = list(Project.objects.values_list("name", flat=True))
    project = ensure_project(options.project)
    if others and project.name not in others:
        say(f"{project} is a new project, beside: {', '.join(others[:20])}.")
    return project


def find_corpus(options: Namespace, name: str) -> Corpus:
    corpora = Corpus.objects.filter(project__name=options.project)
    elsewhere = Corpus.objects.filter(name=name).first()
    if elsewhere and not corpora.filter(name=name).exists():
        raise InputError(f"{name} is in the project {elsewhere.project}. Name that with --project.")
    return named(corpora, name)


def site_url(options: Namespace) -> str:
    return str(options.url or settings.SITE_URL).rstrip("/")


@contextmanager
def running_jobs(strict: bool = True) -> Iterator[None]:
    """Run the jobs queued inside here, and those that they queue, so that no worker is needed."""
    with jobs.kept_here() as queued:
        yield
        finish(queued, strict)


def finish(queued: Sequence[Job], strict: bool = True) -> None:
    """If `strict`, a job that goes wrong or is cancelled ends the command."""
    for job in queued:
        with bar(job.title) as show:
            jobs.finish(job, show)
        if strict and job.state == Job.State.CRASHED:
            raise JobCrashed(f"{job.title}: {job.reason}")
        if strict and job.ended_undone:
            raise InputError(f"{job.title}: {job.reason}")
        if job.reason:
            say(f"{job.title}: {job.reason}")
