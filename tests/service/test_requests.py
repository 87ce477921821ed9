"""Requests that pass a limit, and what the log says of secret addresses."""

import logging
from urllib.parse import quote

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from evalhub.accounts.services import sign_in_path
from evalhub.formats import limits
from evalhub.judging.models import Campaign, Judge
from evalhub.judging.session import links
from evalhub.logs import DiscreetFormatter, without_secrets

FORM = "application/x-www-form-urlencoded"
MANY_FIELDS = "&".join(["a=1"] * (limits.REQUEST_FIELDS + 1))


def test_too_many_fields_are_refused_as_json(api):
    for reply in (
        api.post("/api/v1/projects/", MANY_FIELDS, FORM),
        api.get(f"/api/v1/projects/?{MANY_FIELDS}"),
    ):
        assert (reply.status_code, "10,000 fields" in reply.json()["detail"]) == (413, True)


def test_too_many_files_are_refused_as_json(api):
    files = [SimpleUploadedFile("a.txt", b"a") for _ in range(limits.REQUEST_FILES + 1)]
    assert "100 files" in api.post("/api/v1/corpora/", {"references": files}).json()["detail"]


def test_json_that_is_nested_too_deeply_is_refused(api):
    reply = api.post("/api/v1/submissions/", "[" * 1_000_000, "application/json")
    assert reply.json() == {"detail": "The JSON is nested too deeply."}


def test_a_page_says_which_limit_its_form_has_passed(db):
    browser = Client(enforce_csrf_checks=True)
    browser.get("/admin/login/")
    assert "10,000 fields" in browser.post("/admin/login/", MANY_FIELDS, FORM).text


@pytest.fixture
def secret_paths(cast):
    campaign = Campaign(pk=1, state=Campaign.State.OPEN, open_nonce="0" * 16)
    token = default_token_generator.make_token(cast.viewer)
    return [
        links.judge_path(Judge(pk=1, campaign=campaign)),
        links.open_path(campaign),
        sign_in_path(cast.viewer),
        reverse("set-password", args=["MQ", token]),
    ]


@pytest.mark.parametrize("written", [str, lambda path: f"?next={quote(path, safe='')}"])
def test_no_kind_of_secret_link_is_logged_even_in_a_traceback(secret_paths, written):
    for path in secret_paths:
        error = ValueError(written(path))
        record = logging.makeLogRecord(
            {"msg": "At %s", "args": (written(path),), "exc_info": (ValueError, error, None)}
        )
        line = DiscreetFormatter().format(record)
        assert line.count("[hidden]") == 2
        assert path.rstrip("/")[-10:] not in line


def test_other_addresses_are_logged_as_they_are():
    line = "/api/v1/judges/3/ /admin/auth/user/1/password/ evalhub/judging/views.py"
    assert without_secrets(line) == line
