"""Invitations and password resets, each with a link that sets a password."""

import logging
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from evalhub.accounts import services
from evalhub.accounts.models import Membership, Project, User, user_called
from evalhub.core.changes import actor_name
from evalhub.core.validation import check_fields
from scoring import InputError

_RESET_PAUSE = timedelta(minutes=5)
logger = logging.getLogger(__name__)


def require_server() -> None:
    if not settings.EMAIL_HOST:
        raise InputError("This server cannot send e-mail. Its operator can set EVALHUB_EMAIL_URL.")


def _send(address: str, subject: str, body: str) -> None:
    require_server()
    try:
        send_mail(subject, body, None, [address])
    except OSError as error:
        raise InputError(f"The mail server did not take the message: {error}") from error


def _password_path(user: User) -> str:
    parts = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    return reverse("set-password", args=parts)


def _password_link(user: User) -> str:
    url = settings.SITE_URL + _password_path(user)
    return f"Your username is {user}. This link sets your password once, within three days:\n{url}"


class Invited(NamedTuple):
    membership: Membership
    outcome: str
    path: str | None = None
    """Of a link for the inviter to pass on, where no e-mail can be sent."""


@transaction.atomic
def invite(project: Project, email: str, role: str) -> Invited:
    """Someone new gets an account named after their address. A member keeps their role."""
    check_fields(User, email=email, username=email)
    user = User.objects.filter(email__iexact=email).order_by("pk").first()
    user = user or user_called(email) or services.create_user(email.lower(), email)
    if not user.is_active:
        raise InputError(f"The account of {email} is deactivated. An administrator can restore it.")
    membership = project.memberships.filter(user=user).first()
    if membership and membership.role != role:
        raise InputError(
            f"{user} has the role {membership.role} in {project} already, and an invitation does "
            "not change that. Change it under Members, or with: evalhub user role"
        )
    membership = membership or services.set_role(project, user, role)
    if settings.EMAIL_HOST:
        _send_invitation(membership, email)
        return Invited(membership, f"An invitation is on its way to {email}.")
    if _is_unclaimed(membership):
        outcome = (
            f"This server sends no e-mail, so give {user} this link. "
            "It sets their password once, within three days."
        )
        return Invited(membership, outcome, _password_path(user))
    return Invited(
        membership, f"{user} is now a member, and has an account already. No e-mail was sent."
    )


def _is_unclaimed(membership: Membership) -> bool:
    """Whether the account opens nothing but this project, whose owner may then have its link."""
    user = membership.user
    is_in_use = user.has_usable_password() or user.last_login
    return not (is_in_use or user.is_superuser or user.memberships.count() > 1)


def _send_invitation(membership: Membership, email: str) -> None:
    user = membership.user
    project = membership.project
    way_in = (
        f"Sign in at {settings.SITE_URL}/" if user.has_usable_password() else _password_link(user)
    )
    body = (
        f"{actor_name()} has made you a {membership.role} in the project {project}.\n\n{way_in}\n"
    )
    _send(user.email or email, f"You are invited to {project} on EvalHub", body)


def send_reset(email: str) -> None:
    """Tells the caller nothing, so that nobody learns which addresses have an account."""
    require_server()
    users = User.objects.filter(email__iexact=email, is_active=True)
    for user in users.exclude(reset_sent__gt=timezone.now() - _RESET_PAUSE):
        users.filter(pk=user.pk).update(reset_sent=timezone.now())
        body = f"{_password_link(user)}\n\nIf you did not ask for it, you need do nothing.\n"
        try:
            _send(user.email, "Set a new EvalHub password", body)
        except InputError as error:
            logger.error("No password reset was sent to %s. %s", user, error)
