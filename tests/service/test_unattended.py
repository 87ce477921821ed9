"""Schedules, alerts and the log of changes."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from evalhub.corpora.references import correct_one, store
from evalhub.corpora.services import configure as configure_corpus
from evalhub.engines.services import set_engine
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.judging.setup import services as judging
from evalhub.reports import alerts, delivery
from evalhub.reports import services as reports
from evalhub.schedules import services as schedules
from evalhub.schedules.models import Schedule
from evalhub.systems.editing import edit_version
from tests.servers import http_server
from tests.service.conftest import GOOD, POOR, make_corpus, run_jobs, submit


@pytest.fixture
def webhook(project, configure):
    with http_server() as server:
        configure(f'private_addresses = ["{server.place}"]')
        _, server.secret = reports.add_channel(project, "chat", server.url)
        yield server


def tick(times=1):
    for _ in range(times):
        alerts.look_around()
        schedules.advance_all()
        run_jobs()


def test_a_schedule_keeps_local_time_across_a_clock_change():
    schedule = Schedule(cron="30 2 * * *", time_zone="Europe/Berlin")
    times = schedule.times_after(datetime(2027, 3, 27, tzinfo=UTC))
    assert [f"{next(times).astimezone(UTC):%d %H:%M}" for _ in range(3)] == [
        "27 01:30",
        "28 01:00",
        "29 00:30",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cron": "daily"}, "five fields"),
        ({"cron": "0 0 30 2 *"}, "For example"),
        ({"time_zone": "../x"}, "Europe/Berlin"),
    ],
)
def test_a_schedule_that_cannot_run_is_refused(project, api, change, message):
    reply = api.post("/api/v1/schedules/", {"project": project.pk, "name": "n", **change})
    assert (reply.status_code, message in reply.text) == (400, True)


def test_missed_runs_become_one_steps_keep_their_order_and_runs_never_overlap(project, corpus, api):
    submit(corpus, "mt@1", GOOD)
    configure_corpus(corpus, lowercase=True)
    body = {"project": project.pk, "name": "n", "cron": "0 * * * *", "report": True}
    made = api.post("/api/v1/schedules/", body).json()
    assert (
        timezone.now()
        < datetime.fromisoformat(made["next_run"])
        < timezone.now() + timedelta(hours=1)
    )
    Schedule.objects.update(next_run=timezone.now() - timedelta(days=3))
    schedules.advance_all()
    schedules.advance_all()
    assert "running already" in api.post(f"/api/v1/schedules/{made['id']}/run/").json()["detail"]
    assert [job.kind for job in Job.objects.filter(state="queued")] == ["score"]
    tick(4)
    assert [run["state"] for run in api.get("/api/v1/runs/").json()["results"]] == ["done"]
    assert "stale" not in project.reports.get().html
    assert Schedule.objects.get().next_run > timezone.now()


def test_a_failed_step_is_announced_and_the_report_still_goes(
    project, corpus, monkeypatch, mailoutbox
):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "other@1", POOR)
    reports.add_channel(project, "team", "team@example.com")
    configure_corpus(corpus, lowercase=True)
    monkeypatch.setattr("evalhub.scores.tasks._count", lambda *_: 1 / 0)
    run = schedules.run_now(project.schedules.create(name="n", report=True))
    tick(5)
    run.refresh_from_db()
    assert (run.state, len(run.problems)) == ("failed", 2)
    alert, report = mailoutbox
    assert "failed: ZeroDivisionError" in alert.subject
    assert "Some scores are stale" in report.body
    assert [attachment[0] for attachment in report.attachments] == ["report.html", "report.xlsx"]


def test_a_regression_is_announced_once_and_signed_and_a_gain_is_not(corpus, webhook):
    for version, lines in enumerate([POOR, GOOD, POOR], 1):
        submit(corpus, f"mt@{version}", lines)
        tick()
    correct_one(corpus.references.get(), 1, "changed")
    schedules.run_now(corpus.project.schedules.create(name="n"))
    tick(3)
    [request] = webhook.requests
    event = Webhook(webhook.secret).verify(request.body, dict(request.headers))
    assert (event["type"], event["text"][:29]) == ("regression", "cats: mt@3 is worse than mt@2")
    assert event["data"]["url"].endswith("compare/?old=mt%402&new=mt%403&metric=chrf")


def test_a_campaign_is_announced_when_its_last_item_is_judged(corpus, webhook):
    submit(corpus, "mt@1", GOOD)
    campaign = judging.create_campaign(corpus, "c", ["da"], sample=1)
    judging.set_state(campaign, "open")
    tick()
    assert webhook.requests == []
    campaign.items.update(open=0)
    tick()
    judging.set_state(campaign, "closed")
    tick()
    assert [request.json["type"] for request in webhook.requests] == ["finished_campaign"]


def test_a_webhook_that_is_down_is_tried_later_under_the_same_id_and_then_given_up(
    project, webhook
):
    webhook.answer = lambda request: (503, {})
    job = reports.send_test(project.channels.get())
    jobs.finish(job, lambda share: None)
    assert (job.state, job.not_before > timezone.now()) == ("queued", True)
    for _ in delivery.PAUSES:
        Job.objects.update(not_before=timezone.now() - timedelta(days=1))
        tick()
    tick()
    job.refresh_from_db()
    assert (job.state, project.notices.count()) == ("failed", 1)
    assert (len(webhook.requests), len({r.headers["webhook-id"] for r in webhook.requests})) == (
        7,
        1,
    )


def test_the_log_says_who_changed_what_and_outlives_the_thing(corpus, api, pages):
    api.patch(f"/api/v1/corpora/{corpus.pk}/", {"lowercase": True}, "application/json")
    pages.post(f"/admin/corpora/corpus/{corpus.pk}/delete/", {"post": "yes"})
    latest = api.get("/api/v1/changes/").json()["results"][:2]
    assert [(one["actor"], one["via"], one["text"]) for one in latest] == [
        ("manager", "page", "Deleted the corpus cats"),
        ("manager", "API", "Changed the corpus cats: lowercase"),
    ]


def alerts_of(api):
    found = api.get("/api/v1/notices/?kind=regression").json()["results"]
    return [(one["text"].partition(" (")[0], one["outdated"]) for one in found]


def test_a_regression_is_announced_though_another_version_follows_at_once(corpus, api):
    for version, lines in enumerate([GOOD, POOR, POOR], 1):
        submit(corpus, f"e@{version}", lines)
    tick()
    assert alerts_of(api) == [("cats: e@2 is worse than e@1", False)]


def test_a_regression_that_was_put_right_before_anybody_looked_is_not_announced(corpus, api):
    for version, lines in enumerate([GOOD, POOR, GOOD], 1):
        submit(corpus, f"e@{version}", lines)
    tick()
    assert alerts_of(api) == []


def test_a_regression_that_a_correction_undoes_leaves_home_and_is_marked(corpus, api, pages):
    submit(corpus, "e@1", GOOD)
    submit(corpus, "e@2", POOR)
    tick()
    assert "e@2 is worse" in pages.get("/admin/").text
    store(corpus, "A", POOR)
    assert "e@2 is worse" not in pages.get("/admin/").text
    assert alerts_of(api) == [("cats: e@2 is worse than e@1", True)]
    assert "No longer holds" in pages.get("/admin/reports/notice/").text


@pytest.mark.parametrize("lost", ["corpora", "engines"])
def test_a_schedule_that_has_lost_its_choices_fails_and_says_so(project, corpus, api, lost):
    engine = set_engine(project, "mt", "key", kind="deepl")
    body = {"project": project.pk, "name": "n", "corpora": corpus.pk, "engines": engine.pk}
    made = api.post("/api/v1/schedules/", body).json()
    api.delete(f"/api/v1/{lost}/{made[lost][0]}/")
    run = api.post(f"/api/v1/schedules/{made['id']}/run/").json()
    assert (run["state"], f"Its {lost} have been deleted" in run["problems"][0]) == ("failed", True)


def test_a_report_on_a_deleted_corpus_does_not_become_one_on_the_project(project, corpus, api):
    submit(make_corpus(project, "private"), "mt", GOOD)
    body = {"project": project.pk, "name": "n", "corpora": corpus.pk, "report": True}
    made = api.post("/api/v1/schedules/", body).json()
    api.delete(f"/api/v1/corpora/{corpus.pk}/")
    api.post(f"/api/v1/schedules/{made['id']}/run/")
    tick(3)
    assert not project.reports.exists()


@pytest.mark.parametrize("how", ["deletion", "move"])
def test_a_regression_that_a_new_order_brings_is_announced(corpus, api, how):
    first, second, third = (
        submit(corpus, f"e@{n}", x) for n, x in enumerate([GOOD, POOR, POOR], 1)
    )
    tick()
    if how == "deletion":
        api.delete(f"/api/v1/versions/{second.version_id}/")
    else:
        edit_version(third.version, after=first.version)
    tick()
    assert alerts_of(api)[0] == ("cats: e@3 is worse than e@1", False)


def test_home_forgets_the_failures_of_what_has_been_deleted(corpus, api, pages):
    submit(corpus, "mt@1", GOOD)
    Job.objects.update(state="failed", reason="No luck.")
    assert "No luck." in pages.get("/admin/").text
    api.delete(f"/api/v1/corpora/{corpus.pk}/")
    assert "No luck." not in pages.get("/admin/").text
