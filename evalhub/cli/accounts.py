"""`evalhub user` and `evalhub token`."""

import sys
from argparse import Namespace

from django.conf import settings
from django.db import transaction
from django.db.models import F

from evalhub.accounts import mail, services
from evalhub.accounts.models import Project, Token, User
from evalhub.core.changes import record
from evalhub_client.cli.output import present, say, table
from scoring import InputError


@transaction.atomic
def add_user(options: Namespace) -> None:
    password = sys.stdin.readline().rstrip("\r\n") if options.password_stdin else None
    user = services.create_user(
        options.username, options.email, password, is_superuser=options.admin
    )
    services.set_role(find_or_make_project(options), user, options.role)
    if password is None:
        _show_link(options, user)
    else:
        present(options, {"user": user.username, "link": None}, f"Added {user}.")


@transaction.atomic
def set_role(options: Namespace) -> None:
    user = services.find_user(options.username)
    project = find_or_make_project(options)
    services.set_role(project, user, options.role)
    summary = {"user": user.username, "project": project.name, "role": options.role}
    present(options, summary, f"{user} is now {options.role} in {project}.")


def invite(options: Namespace) -> None:
    invited = mail.invite(find_or_make_project(options), options.email, options.role)
    url = invited.path and settings.SITE_URL + invited.path
    if url:
        say(invited.outcome)
    present(
        options, {"user": invited.membership.user.username, "link": url}, url or invited.outcome
    )


def link(options: Namespace) -> None:
    _show_link(options, services.find_user(options.username))


def _show_link(options: Namespace, user: User) -> None:
    url = site_url(options) + services.sign_in_path(user)
    say(f"This link signs {user} in once, within the hour:")
    present(options, {"user": user.username, "link": url}, url)


def add_token(options: Namespace) -> None:
    user = services.find_user(options.username)
    token, key = services.create_token(user, options.name, options.read_only)
    say("Keep this token: it cannot be shown again. Send it as Authorization: Bearer TOKEN.")
    present(options, {"id": token.pk, "token": key}, key)


def list_tokens(options: Namespace) -> None:
    owned = Token.objects.filter(user=services.find_user(options.username))
    tokens = list(owned.values("id", "name", "read_only", begins_with=F("token_key")))
    rows = [list(token.values()) for token in tokens]
    present(options, {"tokens": tokens}, table(["Id", "Name", "Read-only", "Begins with"], rows))


def revoke_token(options: Namespace) -> None:
    if not (token := Token.objects.filter(pk=options.id).first()):
        raise InputError(f"There is no token {options.id}.")
    record("Deleted", token)
    token.delete()
    present(options, {"revoked": options.id}, f"Revoked token {options.id}.")


def find_or_make_project(options: Namespace) -> Project:
    """A new one is announced, since its name may be a slip."""
    others = list(Project.objects.values_list("name", flat=True))
    project = services.ensure_project(options.project)
    if others and project.name not in others:
        say(f"{project} is a new project, beside: {', '.join(others[:20])}.")
    return project


def site_url(options: Namespace) -> str:
    return str(options.url or settings.SITE_URL).rstrip("/")
