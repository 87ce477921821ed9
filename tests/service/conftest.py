"""A standing cast, and a project with one scored corpus."""

from types import SimpleNamespace

import pytest
from django.test import Client
from django.utils import timezone

from evalhub.accounts import services as accounts
from evalhub.accounts.models import Role
from evalhub.exchange import imports
from evalhub.jobs import runner
from evalhub.judging import counts
from evalhub.judging.models import Assignment
from evalhub.judging.setup import services as judging
from evalhub.rankers import services as rankers
from evalhub.rankers.recipes import Recipe
from tests.support import file_of

SIZE = 60
SOURCE = [f"die Katze Nummer {n} saß auf der Matte" for n in range(SIZE)]
REFERENCE = [f"the cat number {n} sat on the mat" for n in range(SIZE)]
POOR = [f"a cat no. {n} was sitting on {'the ' * (n % 2)}rug" for n in range(SIZE)]
GOOD = [f"the cat number {n} sat on {'a' if n % 3 else 'the'} mat" for n in range(SIZE)]
DOCS = [f"{'news' if n < 40 else 'chat'}\tdoc{n // 2}" for n in range(SIZE)]


def run_jobs():
    while job := runner.due().first():
        runner.run(job.pk)


def make_corpus(project, name="cats", **changes):
    texts = {"source": file_of(SOURCE), "references": [file_of(REFERENCE)], "docs": file_of(DOCS)}
    return imports.import_corpus(project, name, **{"languages": "de-en"} | texts | changes).corpus


def submit(corpus, name, lines, **details):
    [submission] = imports.submit(corpus, name, translations=lines, **details).submissions
    run_jobs()
    return submission


def prefer(corpus, name, winner, loser, **settings):
    """A pairwise campaign whose one judge always prefers the winner."""
    campaign = judging.create_campaign(
        corpus, name, ["pairwise"], versions=[winner, loser], judges=["judge"], **settings
    )
    judge, best = campaign.judges.get(), campaign.entrants.order_by("pk")[0].submission_id
    Assignment.objects.bulk_create(
        Assignment(
            item=item,
            judge=judge,
            sequence=item.position,
            state="done",
            scores=[100 * (best in panel) for panel in item.panels],
            updated=timezone.now(),
        )
        for item in campaign.items.filter(open__gt=0)
    )
    counts.recount(campaign.judges.all())
    return campaign


def ranked(project, corpus, name):
    """A ranker trained on the corpus's newest version, a ranking, and an evaluation."""
    version = corpus.submissions.last()
    rankers.train(project, name, Recipe([f"{corpus}:{version.version}"], method="m5p"))
    run_jobs()
    ranker = project.rankers.get()
    new = make_corpus(project, f"{name} new", source=file_of([f"neu: {x}" for x in SOURCE]))
    output = submit(new, str(version.version), GOOD)
    ranking, _ = rankers.rank(ranker, output)
    rankers.evaluate(ranker, output)
    run_jobs()
    return [ranker, ranking, ranker.evaluations.get()]


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def with_token(user, read_only=False):
    _, key = accounts.create_token(user, "test", read_only)
    return Client(headers={"Authorization": f"Bearer {key}"})


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes the server's own configuration."""
    monkeypatch.setenv("EVALHUB_CONFIG", str(tmp_path / "config.toml"))
    return (tmp_path / "config.toml").write_text


@pytest.fixture
def project(db):
    return accounts.ensure_project("team")


@pytest.fixture
def cast(project):
    people = {role: accounts.create_user(role) for role in [*Role.values, "outsider"]}
    for role in Role.values:
        accounts.set_role(project, people[role], role)
    accounts.create_project(people["outsider"], "elsewhere")
    return SimpleNamespace(**people, administrator=accounts.create_user("root", is_superuser=True))


@pytest.fixture
def corpus(project):
    return make_corpus(project)


@pytest.fixture
def api(cast):
    return with_token(cast.manager)


@pytest.fixture
def pages(cast):
    return signed_in(cast.manager)
