"""The runner's rules. tests/processes runs it under a real worker."""

import pytest

from evalhub.accounts.models import Project
from evalhub.jobs import runner, services
from evalhub.jobs.models import Job
from scoring import InputError

calls = []


def handler(report, outcome):
    report(0.5)
    calls.append(Job.objects.get(state="running").progress)
    if outcome == "refuse":
        raise InputError("The file is upside down.")
    if outcome == "crash":
        raise KeyError("oops")
    if outcome == "cancel":
        services.cancel(Job.objects.get())
        report(0.6)
        calls.append("went on")
    if outcome == "lose a row" and len(calls) == 1:
        Project.objects.update(deletions=1)
        raise KeyError("the row has gone")


@pytest.fixture
def enqueue(project, settings):
    settings.JOB_HANDLERS = {"test": f"{__name__}.handler"}
    calls.clear()
    return lambda outcome: services.enqueue(project, "test", "Test", outcome=outcome)


@pytest.mark.parametrize(
    ("outcome", "state", "reason"),
    [
        ("fine", "done", ""),
        ("refuse", "failed", "The file is upside down."),
        ("crash", "crashed", "KeyError: 'oops'"),
    ],
)
def test_a_doubled_message_runs_once_and_the_row_says_how_it_ended(
    enqueue, pages, outcome, state, reason
):
    job = enqueue(outcome)
    runner.run(job.pk)
    runner.run(job.pk)
    job.refresh_from_db()
    assert (job.state, job.reason, calls) == (state, reason, [0.5])
    assert reason.replace("'", "&#x27;") in pages.get("/admin/jobs/job/").text


def test_a_job_that_keeps_killing_its_worker_ends_with_a_reason(enqueue):
    job = enqueue("fine")
    Job.objects.update(state="running", attempts=runner.MAX_ATTEMPTS)
    runner.run(job.pk)
    job.refresh_from_db()
    assert (job.state, calls) == ("crashed", [])
    assert "stopped 3 times" in job.reason


def test_only_a_failed_job_can_be_tried_again(enqueue):
    job = enqueue("refuse")
    with pytest.raises(InputError, match="this one is queued"):
        services.retry(job)
    services.finish(job, lambda share: None)
    assert "upside down" in job.reason
    assert services.retry(job).state == "queued"


def test_a_cancelled_job_that_waits_never_runs(enqueue):
    job = services.cancel(enqueue("fine"))
    runner.run(job.pk)
    assert (job.state, calls) == ("cancelled", [])


def test_a_cancelled_job_that_runs_stops_at_its_next_report(enqueue):
    services.finish(job := enqueue("cancel"), lambda share: None)
    assert (job.state, calls) == ("cancelled", [0.5])


def test_a_job_that_fails_during_a_deletion_starts_again(enqueue):
    services.finish(job := enqueue("lose a row"), lambda share: None)
    assert (job.state, calls) == ("done", [0.5, 0.5])


def test_a_broker_that_is_down_loses_no_job(
    enqueue, monkeypatch, django_capture_on_commit_callbacks
):
    def refuse(*_, **options):
        raise ConnectionError

    monkeypatch.setattr("evalhub.jobs.broker.app.send_task", refuse)
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue("fine")
    sent = []
    monkeypatch.setattr(
        "evalhub.jobs.broker.app.send_task", lambda _, queues, **__: sent.extend(queues)
    )
    services.sweep()
    services.work(*sent)
    job.refresh_from_db()
    assert job.state == "done"
