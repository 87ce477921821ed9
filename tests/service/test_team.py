"""Invitations, signing in, tokens and webhooks' secrets."""

import re

import pytest
from django.test import Client
from standardwebhooks import Webhook

from evalhub.accounts import services as accounts
from evalhub.accounts.models import Token, User
from evalhub.reports import services as reports
from tests.servers import http_server
from tests.service.conftest import run_jobs, signed_in, with_token


def choose_password(text, password):
    browser, link = Client(), re.search(r"http://[^\s<]+/password/[^\s<]+", text)[0]
    form = browser.get(link, follow=True)
    reply = browser.post(
        form.request["PATH_INFO"], dict.fromkeys(["new_password1", "new_password2"], password)
    )
    return reply.status_code == 302 and browser.get("/admin/").status_code == 200


def test_an_invitation_sets_a_password_once(cast, mailoutbox):
    signed_in(cast.owner).post("/admin/invite/", {"email": "New@example.com", "role": "viewer"})
    assert "owner has made you a viewer in the project team" in mailoutbox[0].body
    assert choose_password(mailoutbox[0].body, "correct-horse-9")
    assert not choose_password(mailoutbox[0].body, "another-horse-9")
    assert User.objects.get(username="new@example.com").check_password("correct-horse-9")


def test_a_reset_tells_nobody_who_has_an_account_and_cannot_flood(cast, mailoutbox):
    User.objects.filter(username="viewer").update(email="v@example.com")
    replies = [Client().post("/password/", {"email": f"{x}@example.com"}).url for x in "vVx"]
    assert (len(set(replies)), len(mailoutbox)) == (1, 1)
    assert choose_password(mailoutbox[0].body, "correct-horse-9")


def invite(cast, email, role="viewer"):
    return signed_in(cast.owner).post("/admin/invite/", {"email": email, "role": role}, follow=True)


def test_an_invitation_leaves_a_members_role_as_it_is(cast, mailoutbox):
    User.objects.filter(username="manager").update(email="m@example.com")
    assert "has the role manager in team already" in invite(cast, "M@example.com").text
    assert (cast.manager.memberships.get().role, mailoutbox) == ("manager", [])


def test_with_no_mail_server_an_invitation_gives_a_link_to_pass_on(cast, settings):
    settings.EMAIL_HOST = ""
    assert choose_password(invite(cast, "n@example.com").text, "correct-horse-9")


@pytest.mark.parametrize("person", ["outsider", "administrator"])
def test_an_inviter_gets_no_link_to_an_account_that_opens_more(cast, settings, person):
    settings.EMAIL_HOST = ""
    User.objects.filter(pk=getattr(cast, person).pk).update(email="n@example.com")
    shown = invite(cast, "n@example.com").text
    assert "has an account already" in shown
    assert not re.search(r"/password/\w+/", shown)


@pytest.mark.parametrize("typed", ["O'Neil@Example.com", "o’neil@example.com"])
def test_an_address_with_an_apostrophe_is_invited_and_signs_in_in_any_case(cast, mailoutbox, typed):
    invite(cast, "o'neil@example.com")
    assert choose_password(mailoutbox[0].body, "correct-horse-9")
    assert signs_in(typed, "correct-horse-9")


def signs_in(name, password):
    return (
        Client().post("/admin/login/", {"username": name, "password": password}).status_code == 302
    )


def test_a_username_and_its_address_share_one_count_of_failures(project):
    user = accounts.create_user("lead", "lead@example.com", "correct-horse-9")
    accounts.set_role(project, user, "viewer")
    assert signs_in("LEAD@example.com", "correct-horse-9")
    for name in ("lead", "Lead", "LEAD", "lead@example.com", "Lead@example.com"):
        signs_in(name, "wrong")
    assert not signs_in("lEad", "correct-horse-9")


@pytest.mark.parametrize("flag", ["is_superuser", "is_active"])
def test_the_only_administrator_cannot_give_up_their_rights(cast, flag):
    root = cast.administrator
    form = {"username": "root", "is_superuser": "on", "is_active": "on"}
    del form[flag]
    by_page = signed_in(root).post(f"/admin/accounts/user/{root.pk}/change/", form)
    by_api = with_token(root).patch(f"/api/v1/users/{root.pk}/", {flag: False}, "application/json")
    assert all("root is the only administrator" in reply.text for reply in (by_page, by_api))
    assert User.objects.filter(is_superuser=True, is_active=True).exists()


def test_reloading_the_new_tokens_page_makes_no_second_and_the_list_tells_tokens_apart(pages):
    made, again = (pages.post("/admin/accounts/token/add/", {"name": "ci"}) for _ in range(2))
    assert (Token.objects.count(), "already" in again.text) == (1, True)
    assert f"{made.context['key'][:15]}…" in pages.get("/admin/accounts/token/").text


def test_a_webhooks_secret_is_renewed_once_however_often_the_page_is_reloaded(
    project, pages, configure
):
    with http_server() as server:
        configure(f'private_addresses = ["{server.place}"]')
        for _ in range(2):
            pages.post("/admin/recipient/new/", {"name": "chat", "address": server.url})
        path = f"/admin/recipient/{project.channels.get().pk}/secret/"
        form = {"replaces": pages.get(path).context["replaces"]}
        secret = pages.post(path, form).context["secret"]
        assert "renewed already" in pages.post(path, form).text
        reports.send_test(project.channels.get())
        run_jobs()
    [request] = server.requests
    assert Webhook(secret).verify(request.body, dict(request.headers))["type"] == "test"
