"""The runner's rules. tests/processes runs it under a real worker."""

import pytest
from django.db.models.functions import Now

from evalhub.accounts.models import Project
from evalhub.jobs import dispatch, pulses, runner, services
from evalhub.jobs.models import Job, Pulse
from evalhub.jobs.queues import ANY, QUEUES, queues_for, taken_by
from scoring import InputError
from tests.service.conftest import signed_in, with_token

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
    dispatch.sweep()
    for name in list(sent):
        dispatch.work(QUEUES[name])
    job.refresh_from_db()
    assert job.state == "done"


@pytest.mark.parametrize(
    ("kind", "quick", "names"),
    [
        ("score", False, ["any"]),
        ("score", True, ["quick", "any"]),
        ("translate", True, ["engines"]),
        ("compare", True, ["pages", "any"]),
        ("deliver", True, ["deliveries"]),
        ("score-model", False, ["models"]),
        ("score-paid", False, ["paid"]),
    ],
)
def test_a_job_is_taken_by_the_queues_that_are_called_to_it(project, kind, quick, names):
    job = services.enqueue(project, kind, "Test", quick)
    taking = [queue for queue in QUEUES.values() if Job.objects.filter(taken_by(queue)).exists()]
    assert [queue.name for queue in taking] == names
    assert queues_for(job) == taking


@pytest.fixture
def silence(db):
    """All parts have just been heard from, but for the one that is silenced."""
    for name in (pulses.BEAT, *QUEUES):
        pulses.record(name)
    return lambda name: Pulse.objects.filter(name=name).update(
        time=Now() - 2 * pulses.STALLED_AFTER
    )


@pytest.mark.parametrize("part", [pulses.BEAT, "pages", "any"])
def test_jobs_are_stalled_when_a_part_that_always_runs_is_silent(silence, client, part):
    assert client.get("/healthz").json()["jobs"] == "running"
    silence(part)
    assert client.get("/healthz").json()["jobs"] == "stalled"


def test_a_queue_whose_workers_are_in_long_jobs_is_not_stalled(silence):
    with pulses.answering(ANY):
        silence(ANY.name)
        assert not services.are_stalled()


def test_a_manager_cancels_by_the_api_and_is_named(enqueue, api):
    job = api.post(f"/api/v1/jobs/{enqueue('fine').pk}/cancel/").json()
    assert (job["state"], job["reason"]) == ("cancelled", "Cancelled by manager.")


def test_a_job_that_is_done_cannot_be_cancelled(enqueue, api):
    runner.run((job := enqueue("fine")).pk)
    assert "ended already" in api.post(f"/api/v1/jobs/{job.pk}/cancel/").json()["detail"]


def test_a_viewer_cannot_cancel(enqueue, cast):
    job = enqueue("fine")
    assert with_token(cast.viewer).post(f"/api/v1/jobs/{job.pk}/cancel/").status_code == 403
    assert signed_in(cast.viewer).post(f"/admin/job/{job.pk}/cancel/").status_code == 403


@pytest.mark.parametrize("page", ["/admin/", "/admin/jobs/job/", "/admin/jobs/job/{}/change/"])
def test_the_cancel_button_is_shown_only_to_those_who_may_press_it(enqueue, cast, page):
    job = enqueue("fine")
    button = f"/admin/job/{job.pk}/cancel/"
    assert button in signed_in(cast.manager).get(page.format(job.pk)).text
    assert button not in signed_in(cast.viewer).get(page.format(job.pk)).text


@pytest.mark.parametrize(
    ("origin", "goes_back"), [("http://testserver/admin/", True), ("http://example.com/", False)]
)
def test_cancelling_leads_back_only_to_a_page_of_the_site(enqueue, pages, origin, goes_back):
    reply = pages.post(f"/admin/job/{enqueue('fine').pk}/cancel/", headers={"Referer": origin})
    assert (reply.url == origin) == goes_back


def test_a_cancelled_job_can_be_tried_again_from_its_page(enqueue, pages):
    job = services.cancel(enqueue("fine"))
    assert "Try again" in pages.get(f"/admin/jobs/job/{job.pk}/change/").text
    pages.post(f"/admin/job/{job.pk}/retry/")
    assert [one.state for one in Job.objects.all()] == ["queued", "cancelled"]


@pytest.mark.parametrize("page", ["/admin/", "/admin/jobs/job/"])
def test_a_list_shows_a_running_jobs_reason_and_progress_and_keeps_refreshing(enqueue, pages, page):
    enqueue("fine")
    Job.objects.update(state="running", progress=0.5, reason="Try 2 of 6 failed.")
    shown = pages.get(page).text
    assert all(part in shown for part in ("Try 2 of 6 failed.", "<progress", "data-unfinished"))
