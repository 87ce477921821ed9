import re

import pytest
from django.conf import settings
from django.test import Client

from evalhub.accounts import services
from evalhub.accounts.models import Role, Token
from scoring import InputError
from tests.service.conftest import signed_in, with_token

PASSWORD = "correct-horse-9"


def sign_in(username, password):
    return Client().post("/admin/login/", {"username": username, "password": password})


def test_sign_in_is_locked_after_five_failures(project):
    services.set_role(project, services.create_user("lead", password=PASSWORD), Role.VIEWER)
    assert sign_in("lead", PASSWORD).status_code == 302
    assert [sign_in("lead", "guess").status_code for _ in range(5)] == [200] * 4 + [429]
    assert sign_in("lead", PASSWORD).status_code == 429


def test_a_judge_cannot_sign_in_to_the_console(project):
    services.set_role(project, services.create_user("judge", password=PASSWORD), Role.JUDGE)
    assert b"cannot view any project" in sign_in("judge", PASSWORD).content


def test_a_sign_in_link_works_once_and_leads_to_setting_a_password(cast):
    link, client = services.sign_in_path(cast.viewer), Client()
    assert b"Set a password" in client.get(link, follow=True).content
    assert b"has been used" in Client().get(link).content
    client.post("/admin/password_change/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert sign_in("viewer", PASSWORD).status_code == 302


def test_there_is_no_default_password_and_no_link_once_one_is_set(db):
    administrator = services.administrator_without_password()
    assert not administrator.has_usable_password()
    administrator.set_password(PASSWORD)
    administrator.save()
    assert services.administrator_without_password() is None


def test_a_weak_password_is_refused(db):
    with pytest.raises(InputError, match="too common"):
        services.create_user("lead", password="password")


def test_a_token_is_shown_once_stored_hashed_and_revocable(cast):
    page = signed_in(cast.viewer).post("/admin/accounts/token/add/", {"name": "build"})
    key = re.search(r"evh_\w+", page.text)[0]
    client = Client(headers={"Authorization": f"Bearer {key}"})
    [listed] = client.get("/api/v1/tokens/").json()["results"]
    assert listed["key"] is None
    assert key not in str(list(Token.objects.values()))
    assert client.delete(f"/api/v1/tokens/{listed['id']}/").status_code == 204
    assert client.get("/api/v1/tokens/").status_code == 401


def test_a_deactivated_users_token_stops_working(cast):
    client = with_token(cast.owner)
    cast.owner.is_active = False
    cast.owner.save()
    assert client.get("/api/v1/projects/").status_code == 401


def test_a_project_keeps_its_last_owner(project, cast):
    membership = cast.owner.memberships.get()
    reply = with_token(cast.owner).delete(f"/api/v1/members/{membership.pk}/")
    assert (reply.status_code, "only owner" in reply.text) == (400, True)
    path = f"/admin/accounts/membership/{membership.pk}/change/"
    assert "only owner" in signed_in(cast.owner).post(path, {"role": "viewer"}).text
    assert membership.editable_by(cast.owner)


def test_a_session_cannot_write_without_its_csrf_token(cast):
    client = Client(enforce_csrf_checks=True)
    client.force_login(cast.owner, "django.contrib.auth.backends.ModelBackend")
    assert client.post("/api/v1/projects/", {"name": "new"}).status_code == 403


def test_pages_allow_no_inline_or_foreign_scripts(pages):
    assert (
        "script-src 'self' 'unsafe-eval'" in pages.get("/admin/").headers["Content-Security-Policy"]
    )
    assert len(settings.SECRET_KEY) >= 50
