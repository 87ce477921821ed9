"""A deletion takes what its confirmation lists, and leaves nothing looking sound that is not."""

import threading

import pytest
from django.apps import apps
from django.db import connection

from evalhub.accounts.services import ensure_project
from evalhub.core.deleting import Deletion
from evalhub.corpora.references import ReferenceRemoval, correct_one
from evalhub.corpora.services import configure
from evalhub.exchange import imports
from evalhub.jobs import runner
from evalhub.rankers import rankings
from evalhub.rankers import services as rankers
from evalhub.rankers.decisions import Rule
from evalhub.reports import alerts
from evalhub.scores import results, writer
from tests.service.conftest import GOOD, POOR, make_corpus, ranked, run_jobs, submit
from tests.support import eventually, file_of


def test_a_corpuss_confirmation_has_its_rankings_and_not_the_schedule_that_stays(
    project, corpus, api
):
    submit(corpus, "mt@1", GOOD)
    new = ranked(project, corpus, "r")[1].submission.corpus
    project.schedules.create(name="weekly").corpora.add(new)
    found = api.get(f"/api/v1/corpora/{new.pk}/deletion/").json()
    assert found["goes"] == {
        "documents": 30,
        "segments": 60,
        "references": 1,
        "reference texts": 60,
        "submissions": 1,
        "translations": 60,
        "scores": 7,
        "evaluations": 1,
        "rankings": 1,
        "predictions": 30,
    }
    assert found["effects"] == ["The schedule weekly stays, but loses the corpus r new."]


def test_a_confirmation_that_is_out_of_date_deletes_nothing(corpus, pages):
    path = f"/admin/corpora/corpus/{corpus.pk}/delete/"
    key = pages.get(path).context["key"]
    submit(corpus, "mt@1", GOOD)
    again = pages.post(path, {"key": key})
    assert "has changed since it was listed" in again.text
    assert "Submissions: 1" in again.text
    assert pages.post(path, {"key": again.context["key"]}).status_code == 302


def test_what_is_being_judged_is_refused_before_the_button(corpus, api, pages):
    submit(corpus, "mt@1", GOOD)
    api.post("/api/v1/campaigns/", {"corpus": corpus.pk, "name": "c", "criteria": "da"})
    shown = pages.get(f"/admin/corpora/corpus/{corpus.pk}/delete/").text
    assert "This is being judged (c)" in shown
    assert 'name="key"' not in shown


@pytest.fixture
def promised(project, corpus):
    """A ranking whose promise goes by an evaluation on another corpus."""
    batch = submit(corpus, "mt@1", GOOD)
    ranker, _, evaluation = ranked(project, corpus, "r")
    ranking, _ = rankers.rank(ranker, batch)
    run_jobs()
    ranking.refresh_from_db()
    rankings.set_rule(ranking, Rule(quality=10, risk=50, evaluation=evaluation.pk))
    assert ranking.accepted
    return ranking, evaluation


def accepted(api, ranking):
    rows = api.get(f"/api/v1/rankings/{ranking.pk}/documents/").json()["results"]
    exported = api.get(f"/api/v1/rankings/{ranking.pk}/export/?part=accepted").getvalue()
    count = api.get(f"/api/v1/rankings/{ranking.pk}/").json()["accepted"]
    assert count == sum(row["accepted"] for row in rows) == len(exported.splitlines()) / 2
    return count


def test_a_promise_ends_with_its_evaluation_and_the_slider_still_works(promised, api, pages):
    ranking, evaluation = promised
    [effect] = Deletion(evaluation.submission).carry_out()["effects"]
    assert "loses the evidence for its promise" in effect
    assert accepted(api, ranking) == 0
    assert pages.post(f"/admin/ranking/{ranking.pk}/", {"top": 100}).status_code == 302
    assert accepted(api, ranking) == 30


def test_a_correction_suspends_an_evaluation_and_its_promise_until_it_is_redone(
    promised, api, pages
):
    ranking, evaluation = promised
    correct_one(evaluation.submission.corpus.references.get(), 1, GOOD[0] + "!")
    assert api.get(f"/api/v1/evaluations/{evaluation.pk}/").json()["stale"]
    assert "This evaluation is stale" in pages.get(f"/admin/evaluation/{evaluation.pk}/").text
    assert accepted(api, ranking) == 0
    api.post(
        "/api/v1/evaluations/",
        {"ranker": ranking.ranker_id, "submission": evaluation.submission_id},
    )
    run_jobs()
    assert accepted(api, ranking) == ranking.accepted


def test_a_confirmation_names_the_ranker_that_learnt_from_what_goes(project, corpus):
    trained_on = submit(corpus, "mt@1", GOOD)
    ranked(project, corpus, "r")
    [effect] = Deletion(trained_on).confirmation()["effects"]
    assert effect.startswith("The ranker r stays, but it learnt from mt@1 on cats")


@pytest.mark.parametrize("change", ["training references", "languages"])
def test_a_ranking_says_what_has_changed_since_it_was_made(project, corpus, api, pages, change):
    submit(corpus, "mt@1", GOOD)
    _, ranking, _ = ranked(project, corpus, "r")
    assert api.get(f"/api/v1/rankings/{ranking.pk}/").json()["doubts"] == []
    if change == "languages":
        configure(ranking.submission.corpus, source_language="fr")
    else:
        correct_one(corpus.references.get(), 1, "changed")
    [doubt] = api.get(f"/api/v1/rankings/{ranking.pk}/").json()["doubts"]
    assert doubt in pages.get(f"/admin/ranking/{ranking.pk}/").text


def test_a_page_that_a_deletion_overtakes_is_still_shown(corpus, pages, monkeypatch):
    system, real = submit(corpus, "mt@1", GOOD).version.system, results.history_table

    def overtaken(*arguments, **options):
        Deletion(system).carry_out()
        return real(*arguments, **options)

    monkeypatch.setattr(results, "history_table", overtaken)
    assert pages.get("/admin/").status_code == 200


def in_a_thread(work):
    def run():
        try:
            work()
        finally:
            connection.close()

    (thread := threading.Thread(target=run)).start()
    return thread


def somebody_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]


# Naming the apps lets the tables be emptied afterwards, though knox has an unused one of its own.
@pytest.mark.django_db(
    transaction=True, available_apps=[one.name for one in apps.get_app_configs()]
)
@pytest.mark.parametrize("moment", ["__init__", "add", "publish"])
@pytest.mark.parametrize("what", ["submission", "system", "corpus", "reference"])
def test_deleting_during_scoring_works_and_crashes_no_job(monkeypatch, what, moment):
    corpus = make_corpus(ensure_project("team"))
    second = imports.import_reference(corpus, file_of(POOR)).reference
    corpus.refresh_from_db()
    stored = imports.submit(corpus, "mt@1", translations=GOOD)
    [submission], [job] = stored.submissions, stored.jobs
    deletion = {
        "submission": Deletion(submission),
        "system": Deletion(submission.version.system),
        "corpus": Deletion(corpus),
        "reference": ReferenceRemoval(second),
    }[what]
    real, deleted, threads = getattr(writer.ScoreWriter, moment), [], []

    def interrupted(*arguments):
        real(*arguments)
        if not threads:
            threads.append(in_a_thread(lambda: deleted.append(deletion.carry_out())))
            eventually(lambda: deleted or somebody_waits())

    monkeypatch.setattr(writer.ScoreWriter, moment, interrupted)
    runner.run(job.pk)
    threads[0].join()
    alerts.look_around()
    job.refresh_from_db()
    assert len(deleted) == 1
    assert job.state in ("done", "cancelled")
    assert not corpus.project.notices.exists()


def test_a_ranking_whose_evidence_went_while_it_waited_accepts_nothing(project, promised, api):
    earlier, evaluation = promised
    batch = submit(make_corpus(project, "later"), "mt@1", GOOD)
    ranking, _ = rankers.rank(earlier.ranker, batch, Rule(**earlier.rule))
    Deletion(evaluation.submission).carry_out()
    run_jobs()
    ranking.refresh_from_db()
    assert (accepted(api, ranking), len(ranking.trade_off)) == (0, 100)
