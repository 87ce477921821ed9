"""Schedules, reports, alerts, invitations and the log of changes."""

import io
import re
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from django.test import Client
from django.utils import timezone
from standardwebhooks import Webhook

from evalhub.accounts.models import User
from evalhub.corpora.references import correct_one
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.judging import services as judging
from evalhub.reports import alerts, delivery, files
from evalhub.reports import services as reports
from evalhub.reports.contents import CorpusContents
from evalhub.schedules import services as schedules
from evalhub.schedules.models import Schedule
from tests.servers import http_server
from tests.service.conftest import GOOD, POOR, make_corpus, run_jobs, signed_in, submit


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


def report_on(project, *corpora):
    reports.request_report(project, corpora)
    run_jobs()
    return project.reports.first()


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
    correct_one(corpus.references.get(), 1, GOOD[0] + "!")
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
    correct_one(corpus.references.get(), 1, "changed")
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


def test_a_report_says_what_changed_since_the_last_and_stays_as_it_was_made(project, corpus):
    submit(corpus, "mt@1", GOOD)
    first = report_on(project, corpus)
    assert report_on(project, corpus).summary == [["", "Nothing has changed."]]
    submit(corpus, "mt@2", POOR)
    submit(make_corpus(project, "dogs"), "mt@2", POOR)
    third = report_on(project, corpus)
    [(tone, text)] = third.summary
    assert (tone, text[:29]) == ("worse", "cats: mt@2 is worse than mt@1")
    assert [one["title"] for one in third.sections] == ["cats: Leaderboard", "cats: Trend of mt"]
    assert "<svg" in third.html
    assert not re.search(r'src=|href=(?!"data:)|url\(', third.html)
    assert "dogs" in report_on(project).html
    assert project.reports.get(pk=first.pk).html == first.html


def test_names_stay_text_in_every_form_of_a_report(project, corpus):
    submit(corpus, r"=1+<b>|\x_%@1", GOOD)
    report = report_on(project)
    html, xlsx, md, tex = (b"".join(files.report_file(report, kind).chunks) for kind in files.TYPES)
    assert b"=1+&lt;b&gt;" in html
    assert rb"=1+\<b\>\|\\x\_%@1" in md
    assert rb"=1+\textless{}b\textgreater{}\textbar{}\textbackslash{}x\_\%@1" in tex
    _, name, bleu, *_ = openpyxl.load_workbook(io.BytesIO(xlsx))["1 Leaderboard"][2]
    assert (name.data_type, bleu.value) == ("s", pytest.approx(report.sections[0]["rows"][0][2]))


def choose_password(message, password):
    browser, link = Client(), re.search(r"http://\S+", message.body)[0]
    form = browser.get(link, follow=True)
    reply = browser.post(
        form.request["PATH_INFO"], dict.fromkeys(["new_password1", "new_password2"], password)
    )
    return reply.status_code == 302 and browser.get("/admin/").status_code == 200


def test_an_invitation_sets_a_password_once(cast, mailoutbox):
    signed_in(cast.owner).post("/admin/invite/", {"email": "New@example.com", "role": "viewer"})
    assert "owner has made you a viewer in the project team" in mailoutbox[0].body
    assert choose_password(mailoutbox[0], "correct-horse-9")
    assert not choose_password(mailoutbox[0], "another-horse-9")
    assert User.objects.get(username="new@example.com").check_password("correct-horse-9")


def test_a_reset_tells_nobody_who_has_an_account_and_cannot_flood(cast, mailoutbox):
    User.objects.filter(username="viewer").update(email="v@example.com")
    replies = [Client().post("/password/", {"email": f"{x}@example.com"}).url for x in "vVx"]
    assert (len(set(replies)), len(mailoutbox)) == (1, 1)
    assert choose_password(mailoutbox[0], "correct-horse-9")


def test_with_no_mail_server_an_invitation_stores_nothing(cast, settings):
    settings.EMAIL_HOST = ""
    reply = signed_in(cast.owner).post(
        "/admin/invite/", {"email": "n@example.com", "role": "viewer"}
    )
    assert "cannot send e-mail" in reply.text
    assert not User.objects.filter(email="n@example.com").exists()


def test_a_report_names_the_best_few_of_many_new_systems(corpus):
    for number in range(5):
        submit(corpus, f"mt{number}", GOOD[: 10 * number] + POOR[10 * number :])
    lines = [text for _, text in CorpusContents(corpus).changes(None)]
    assert [line[:5] for line in lines[:3]] == ["mt4@1", "mt3@1", "mt2@1"]
    assert lines[3:] == ["Other new versions: 2."]


def test_the_log_says_who_changed_what_and_outlives_the_thing(corpus, api, pages):
    api.patch(f"/api/v1/corpora/{corpus.pk}/", {"lowercase": True}, "application/json")
    pages.post(f"/admin/corpora/corpus/{corpus.pk}/delete/", {"post": "yes"})
    latest = api.get("/api/v1/changes/").json()["results"][:2]
    assert [(one["actor"], one["via"], one["text"]) for one in latest] == [
        ("manager", "page", "Deleted the corpus cats"),
        ("manager", "API", "Changed the corpus cats: lowercase"),
    ]
