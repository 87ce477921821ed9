"""Tries every route, by every method, in every role and as an outsider.

Routes come from the URL configuration, so a new one is tried with no change here. Any route that
changes data must be listed in `writes` with a valid request and the least role that may make it.
"""

import copy
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import resolve

from benchmarks.routes import address, routes
from evalhub.accounts.models import Change, Membership, Project, Token, User
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus, Reference
from evalhub.engines.models import Engine
from evalhub.jobs.models import Job
from evalhub.judging.models import Assignment, Campaign, Judge, JudgmentImport
from evalhub.metrics.models import Choice, PrimaryChoice, ProjectMetric
from evalhub.rankers.models import FeatureColumn, Ranker, Ranking
from evalhub.reports.models import Channel, Notice, Report
from evalhub.schedules.models import Run, Schedule
from evalhub.scores.models import ImportedMetric, Score
from evalhub.systems.models import Submission, System, Version
from tests.service.conftest import (
    signed_in,
    with_token,
)
from tests.service.everything import SECRET, add_everything

PUBLIC = {"root", "health", "api-root", "schema", "api-docs", "admin:login", "admin:logout"}
PUBLIC |= {"docs-schema", "admin_password_reset", "set-password"}
RANKS = ["anonymous", "outsider", "judge", "viewer", "manager", "owner", "administrator"]
STORING_NOTHING = {
    "user-sign-in-link",
    "corpus-preview",
    "corpus-preview-judgments",
    "submission-preview",
    "reference-preview",
    "ranker-rank",
}
ABOUT_ONESELF = {
    "project-list",
    "token-list",
    "admin:accounts_project_add",
    "admin:accounts_token_add",
}


def upload(content):
    return SimpleUploadedFile("upload.txt", content.encode())


def writes(ids):
    """For each route that changes data: the least role, and a request that would succeed."""
    project, corpus = {"project": ids[Project]}, {"corpus": ids[Corpus]}
    texts = {"name": "new", "languages": "de-en", "source": upload("eins\n"), **project}
    version = {"name": "n@1", "system": "n", "version": "1", "file": upload("x\n"), **corpus}
    correction = {"reference": ids[Reference], "number": 1, "text": "changed"}
    ratings = f"system,segment,judge,criterion,score\n{SECRET},1,j,da,5\n"
    campaign = {"name": "new", "criteria": "da", "versions": f"{SECRET}@{SECRET}", **corpus}
    campaign |= {"per_item": 1, "checks": 0, "seed": 1}
    edit = {"description": "changed", "note": "changed", "date": "2020-01-01", "post": "yes"}
    edit |= {
        "name": "renamed",
        "label": "renamed",
        "source_language": "de",
        "target_language": "en",
    }
    person = {"username": "new", "password1": "long-enough-1", "password2": "long-enough-1"}
    member = {"user": "root", "role": "owner", "post": "yes", **project}
    recipe = {"name": "n", "on": f"{SECRET} too:{SECRET} too@1", "label": "bleu", **project}
    recipe |= {"level": "document", "method": "auto"}
    ranking = {"ranker": ids[Ranker], "submission": ids[Submission]}
    engine = {"system": "n", "kind": "deepl", "key": "k", **project}
    schedule = {"name": "n", "cron": "0 0 * * *", "time_zone": "UTC", **project}
    recipient = {"name": "n", "address": "n@example.com", **project}
    secret = fingerprint(Channel.objects.get(pk=ids[Channel]).sealed_secret)
    judged = Campaign.objects.get(pk=ids[Campaign]).corpus_id
    groups = {
        "corpus-list upload-corpus": ("manager", texts),
        "submission-list upload-version": ("manager", version),
        "reference-list upload-reference": ("manager", version),
        "campaign-list new-campaign": ("manager", campaign),
        "campaign campaign-detail admin:judging_campaign_delete": (
            "manager",
            edit | {"state": "paused"},
        ),
        "judge-list judge-detail": (
            "manager",
            {"campaign": ids[Campaign], "name": "n", "active": False},
        ),
        "corpus-import-judgments upload-judgments": ("manager", {"file": upload(ratings)}),
        "corpus-import-scores upload-scores": (
            "manager",
            {"metric": "comet", "file": upload(ratings)},
        ),
        "ranker-list new-ranker": ("manager", recipe),
        "ranker ranking-list evaluation-list": ("manager", ranking),
        "ranking ranking-decide": ("manager", {"top": 50}),
        "ranking-review review-ranking": ("manager", {"name": "new", "criteria": "da"}),
        "ranker-detail admin:rankers_ranker_delete": ("manager", edit),
        "ranking-detail admin:rankers_ranking_delete": ("manager", edit),
        "submission-ranker-input upload-ranker-input": (
            "manager",
            {"kind": "features", "file": upload("1\n")},
        ),
        "engine-list new-engine engine-detail engine-settings": ("manager", engine),
        "engine engine-translate engine-test": ("manager", corpus),
        "engine-translate-back": ("manager", ranking),
        "schedule-list new-schedule schedule-detail schedule-settings": ("manager", schedule),
        "schedule schedule-run channel-test test-recipient": ("manager", {}),
        "channel-renew-secret renew-secret": ("manager", {"replaces": secret}),
        "report-list new-report report-detail": ("manager", project),
        "channel-list new-recipient channel-detail admin:reports_channel_change": (
            "manager",
            recipient,
        ),
        "admin:engines_engine_delete admin:schedules_schedule_delete": ("manager", edit),
        "admin:reports_report_delete admin:reports_channel_delete": ("manager", edit),
        "invite membership-invite": ("owner", member | {"email": "new@example.com"}),
        "calibration corpus-calibration-calibrate": ("manager", {}),
        "reference-detail delete-reference judgmentimport-detail delete-import": ("manager", {}),
        "importedmetric-detail metric-direction delete-metric": ("manager", {"better": "lower"}),
        "projectmetric-list add-metric": ("manager", {"name": "n", "kind": "ter", **project}),
        "primary-list choose-primary": ("manager", {"measure": "ter", **project}),
        "fit-list": ("manager", {"name": "n", "on": judged, "label": "da", **project}),
        "fit-metric": ("manager", {"name": "n", "on": judged, "label": "da"}),
        "projectmetric-enable": ("manager", {"corpora": ids[Corpus]}),
        "projectmetric-disable": ("manager", {"corpora": judged}),
        "projectmetric-detail remove-metric switch-metric": ("manager", {"disable": "ter"}),
        "evaluation-detail delete-evaluation": ("manager", {}),
        "exclusions corpus-results-exclusions": ("manager", {"exclude": 1}),
        "ranker-retrain": ("manager", {}),
        "ranker-inputs-fetch": ("manager", ranking),
        "set-terms terms-set": ("manager", ranking),
        "correction-list correct-reference": ("manager", correction),
        "corpus-detail system-detail version-detail submission-detail": ("manager", edit),
        "admin:corpora_corpus_change admin:corpora_corpus_delete": ("manager", edit),
        "admin:systems_system_change admin:systems_system_delete": ("manager", edit),
        "admin:systems_version_change admin:systems_version_delete": ("manager", edit),
        "admin:systems_submission_delete": ("manager", edit),
        "cancel-job job-cancel": ("manager", {}),
        "rescore corpus-results-rescore retry-job job-retry": ("manager", {}),
        "admin:accounts_project_delete": (None, edit),  # refused, as the project has a campaign
        "project-list project-detail admin:accounts_project_add": ("owner", {"name": "new"}),
        "admin:accounts_project_change": (
            "owner",
            edit | {"name": "n"},
        ),
        "membership-list membership-detail admin:accounts_membership_add": ("owner", member),
        "admin:accounts_membership_change admin:accounts_membership_delete": ("owner", member),
        "token-detail admin:accounts_token_delete": ("administrator", edit),  # it is theirs
        "token-list admin:accounts_token_add": ("viewer", {"name": "new"}),
        "user-list user-detail admin:accounts_user_add": ("administrator", person),
        "admin:accounts_user_change admin:auth_user_password_change": ("administrator", person),
    }
    return {name: write for names, write in groups.items() for name in names.split()}


@pytest.fixture
def ids(project, cast):
    found = add_everything(project, cast)
    ranker = Ranker.objects.get(pk=found[Ranker])
    ranker.trained_on[0]["back_translator"] = SECRET  # which leaves an input to fetch
    ranker.save()
    return found


def send(client, method, path, body, before, logged):
    """The reply, its text, and whether stored data changed. All effects are undone."""
    cookies = copy.deepcopy(client.cookies)
    with transaction.atomic():
        for value in body.values():
            getattr(value, "seek", int)(0)
        if method in ("get", "post"):
            reply = getattr(client, method)(path, body if method == "post" else None)
        else:
            view = resolve(path.partition("?")[0]).func
            serializer = getattr(getattr(view, "cls", None), "serializer_class", None)
            plain = {key: value for key, value in body.items() if isinstance(value, str | int)}
            if serializer:  # a change is refused whole if it names a field that it cannot set
                writable = {name for name, x in serializer().fields.items() if not x.read_only}
                plain = {key: value for key, value in plain.items() if key in writable}
            reply = getattr(client, method)(path, plain, content_type="application/json")
        text, changed = reply.getvalue().decode(errors="replace"), snapshot() != before
        assert not changed or traces() > logged, f"{method} {path} left no trace of who did it"
        transaction.set_rollback(True)
    client.cookies = cookies
    return reply, text, changed


def traces():
    """A request that only queues work is named on its job."""
    return Change.objects.count() + Job.objects.count()


def snapshot():
    models = [Project, Membership, User, Token, Corpus, System, Version, Submission, Job, Score]
    models += [Campaign, Judge, Assignment, Ranker, Ranking, FeatureColumn]
    models += [Reference, ImportedMetric, JudgmentImport, ProjectMetric, Choice, PrimaryChoice]
    models += [Engine, Schedule, Run, Report, Channel, Notice]
    # A default metric is the same with a row or without, and gets one when its id is asked for.
    rows = {model: f"{model._meta.db_table} t" for model in models}
    rows[ProjectMetric] += " WHERE NOT is_default"
    tables = [f"(SELECT array_agg(t::text ORDER BY id) FROM {table})" for table in rows.values()]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(tables)}")
        return cursor.fetchone()


def attempts(client, ids):
    by_name = {model._meta.model_name: pk for model, pk in ids.items()}
    waiting = Job.objects.create(project_id=ids[Project], kind="waiting", title=SECRET)
    start = snapshot(), traces()
    for name, entry in routes():
        if name != "admin:logout":
            rows = by_name | {"job": waiting.pk} if "cancel" in name else by_name
            if "exclusions" in name or name == "fit-metric":  # which need the larger, judged corpus
                rows = by_name | {"corpus": Campaign.objects.get(pk=ids[Campaign]).corpus_id}
            path = address(name, entry, rows, SECRET, SECRET)
            least, body = writes(ids).get(name, (None, {}))
            body = body or writes(ids)["submission-list"][1]  # what a preview takes
            methods = ["get", "post"] + ["put", "patch", "delete"] * path.startswith("/api/")
            yield (
                name,
                least,
                {method: send(client, method, path, body, *start) for method in methods},
            )


@pytest.mark.parametrize("role", RANKS)
def test_each_role_sees_and_changes_what_it_may_and_no_more(role, cast, ids):
    client = Client() if role == "anonymous" else signed_in(getattr(cast, role))
    rank, revealing = RANKS.index(role), set()
    for name, least, outcomes in attempts(client, ids):
        assert all(reply.status_code < 500 for reply, _, _ in outcomes.values()), name
        assert not outcomes["get"][2], f"GET {name} changed data"
        if any(SECRET in text for _, text, _ in outcomes.values()):
            revealing.add(name)
        if role == "anonymous" and name not in PUBLIC:
            assert all(
                reply.status_code in (302, 400, 401, 403, 405) for reply, _, _ in outcomes.values()
            ), name
        if name not in ABOUT_ONESELF or role not in ("outsider", "judge"):
            allowed = least is not None and rank >= RANKS.index(least)
            assert any(changed for _, _, changed in outcomes.values()) == allowed, name
    if rank < RANKS.index("viewer"):
        assert revealing == set()
    else:
        assert revealing >= {"leaderboard", "segments", "corpus-export", "corpus-results-segments"}
        assert ("judge-list" in revealing) == (role != "viewer")  # it holds their links
        private = {name for name in revealing if re.search("user|token", name)}
        assert bool(private) == (role == "administrator")


def test_a_read_only_token_changes_nothing_by_any_route(cast, ids):
    outcomes = list(attempts(with_token(cast.administrator, read_only=True), ids))
    assert [name for name, _, tried in outcomes if any(c for _, _, c in tried.values())] == []
    assert any(SECRET in tried["get"][1] for _, _, tried in outcomes)


def test_every_endpoint_that_takes_a_write_is_listed(ids):
    unsafe = {"post", "put", "patch", "delete"}
    writing = {
        name for name, entry in routes() if unsafe & set(getattr(entry.callback, "actions", ()))
    }
    assert writing - set(writes(ids)) == STORING_NOTHING
