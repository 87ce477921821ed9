"""An engine that is slow, hung or out of reach."""

import threading

import psutil
import pytest
from django.db import connection

from evalhub.core.locks import advisory_lock
from evalhub.engines import dispatch, services, trial
from evalhub.engines.connectors import base
from evalhub.engines.models import Fetched
from evalhub.jobs import runner
from evalhub.jobs import services as jobs
from tests.servers import chat_reply, chat_text, in_capitals, never
from tests.service.engines.support import finished, spanish
from tests.support import eventually


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0)


def watched(job, cancel_when=lambda: False):
    """Run it, and give what was shown beside it."""
    shown = []

    def look(share):
        job.refresh_from_db()
        shown.append(job.reason)
        if cancel_when():
            jobs.cancel(job)

    runner.run(job.pk, look)
    job.refresh_from_db()
    return shown


def test_each_failed_try_is_shown_with_its_cause(project, mock, model, monkeypatch):
    monkeypatch.setattr(base, "REPLY_SECONDS", 1)
    answers = iter([never, lambda request: (503, "Busy")])
    mock.answer = lambda request: next(answers, in_capitals)(request)
    shown = watched(services.translate(model, spanish(project, lines=["hola"])))
    assert "Try 1 of 6 failed: 127.0.0.1 did not answer in 1 seconds." in shown
    assert any(line.startswith("Try 2 of 6 failed") and "Busy" in line for line in shown)
    assert shown[-1] == ""


def test_a_long_wait_is_shown_before_the_first_try_has_failed(mock, model, phrases, monkeypatch):
    monkeypatch.setattr(dispatch, "SLOW_SECONDS", 0.1)
    mock.answer = never
    job = services.translate(model, phrases)
    assert watched(job, lambda: job.reason)[-1].startswith("No reply for")


def test_cancelling_hangs_up_and_keeps_what_was_paid_for(project, mock, model):
    mock.answer = lambda r: never(r) if chat_text(r) == "b" else in_capitals(r)
    job = services.translate(model, spanish(project, lines=["a", "b"]))
    watched(job, lambda: len(mock.requests) == 2 and Fetched.objects.exists())
    assert (job.state, Fetched.objects.get().text) == ("cancelled", "A")
    eventually(lambda: any(hasattr(request, "hung_up") for request in mock.requests))


def test_a_reply_that_comes_just_after_the_cancelling_is_kept(project, mock, model, monkeypatch):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 60)
    stopping, stop = threading.Event(), dispatch.Dispatcher.stop
    monkeypatch.setattr(dispatch.Dispatcher, "stop", lambda self: stopping.set() or stop(self))
    mock.answer = lambda request: stopping.wait() and in_capitals(request)
    watched(services.translate(model, spanish(project, lines=["a"])), lambda: mock.requests)
    assert Fetched.objects.get().text == "A"


def test_a_run_can_be_cancelled_during_a_pause(project, mock, model):
    mock.answer = lambda request: (429, {}, {"Retry-After": "290"})
    job = services.translate(model, spanish(project, lines=["a"]))
    watched(job, lambda: job.reason)
    assert (job.state, len(mock.requests)) == ("cancelled", 1)


def test_cancelling_kills_a_command(project, configure):
    def sleeping():
        return [one for one in psutil.Process().children() if one.name() == "sleep"]

    configure('[commands.x]\nes-en = "sleep 600"')
    engine = services.set_engine(project, "mt", kind="command", command="x")
    watched(services.translate(engine, spanish(project)), sleeping)
    eventually(lambda: not sleeping())


def test_a_run_that_waits_for_another_says_so_and_can_be_cancelled(mock, model, phrases):
    holding, released = threading.Event(), threading.Event()

    def other_run():
        with advisory_lock("engine", model.pk):
            holding.set()
            released.wait()
        connection.close()

    (thread := threading.Thread(target=other_run)).start()
    holding.wait()
    try:
        shown = watched(services.translate(model, phrases), lambda: True)
    finally:
        released.set()
        thread.join()
    assert (shown, mock.requests) == (["Waiting for another run of this engine."], [])


def test_deleting_a_hung_engine_ends_its_run(mock, model, phrases):
    mock.answer = never
    job = services.translate(model, phrases)
    runner.run(job.pk, lambda share: mock.requests and type(model).objects.all().delete())
    assert finished(job).reason == "The engine was deleted."


def test_a_test_shows_a_translation_and_stores_nothing(api, mock, model, phrases):
    assert api.post(f"/api/v1/engines/{model.pk}/test/").status_code == 202
    job = finished(phrases.project.jobs.first())
    assert "from Spanish into English: 'frase 1' became 'FRASE 1'" in job.reason
    assert (len(mock.requests), model.fetches.count(), model.system.versions.count()) == (3, 0, 0)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda request: (503, "Busy"), "Busy"),
        (lambda request: chat_reply(""), "blank"),
        (lambda request: chat_reply("Error"), "one reply for 3 different texts"),
    ],
)
def test_a_test_of_a_broken_engine_fails_after_one_try(mock, model, phrases, answer, reason):
    mock.answer = answer
    job = finished(services.try_out(model))
    assert (job.state, len(mock.requests)) == ("failed", 3)
    assert reason in job.reason


def test_a_test_gives_up_on_a_hung_engine(mock, model, phrases, monkeypatch):
    monkeypatch.setattr(trial, "TRIAL_SECONDS", 0.1)
    mock.answer = never
    assert "did not answer in 0.1 seconds" in finished(services.try_out(model)).reason


def test_a_test_guesses_no_corpus_among_several(api, model, phrases, corpus):
    assert "cats, phrases" in api.post(f"/api/v1/engines/{model.pk}/test/").json()["detail"]
