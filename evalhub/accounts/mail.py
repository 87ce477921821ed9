"""Invitations and password resets. Either way, a link that sets a password goes by e-mail alone."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from evalhub.accounts import services
from evalhub.accounts.changes import actor_name
from evalhub.accounts.models import Membership, Project, User
from evalhub.accounts.validation import check_fields
from scoring import InputError

_RESET_PAUSE = timedelta(minutes=5)
logger = logging.getLogger(__name__)


def require_server() -> None:
    if not settings.EMAIL_HOST:
        raise InputError("This server cannot send e-mail. Its operator can set EVALHUB_EMAIL_URL.")


def _send(user: User, subject: str, body: str) -> None:
    require_server()
    try:
        send_mail(subject, body, None, [user.email])
    except OSError as error:
        raise InputError(f"The mail server did not take the message: {error}") from error


def _password_link(user: User) -> str:
    parts = urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)
    url = settings.SITE_URL + reverse("set-password", args=parts)
    return f"Your username is {user}. This link sets your password once, within three days:\n{url}"


@transaction.atomic
def invite(project: Project, email: str, role: str) -> Membership:
    """Someone new gets an account named after their address."""
    check_fields(User, email=email, username=email)
    user = User.objects.filter(email__iexact=email).order_by("pk").first()
    user = user or services.create_user(email.lower(), email)
    membership = services.set_role(project, user, role)
    way_in = (
        f"Sign in at {settings.SITE_URL}/" if user.has_usable_password() else _password_link(user)
    )
    body = f"{actor_name()} has made you a {role} in the project {project}.\n\n{way_in}\n"
    _send(user, f"You are invited to {project} on EvalHub", body)
    return membership


def send_reset(email: str) -> None:
    """Tells the caller nothing, so that nobody learns which addresses have an account."""
    require_server()
    users = User.objects.filter(email__iexact=email, is_active=True)
    for user in users.exclude(reset_sent__gt=timezone.now() - _RESET_PAUSE):
        users.filter(pk=user.pk).update(reset_sent=timezone.now())
        body = f"{_password_link(user)}\n\nIf you did not ask for it, you need do nothing.\n"
        try:
            _send(user, "Set a new EvalHub password", body)
        except InputError as error:
            logger.error("No password reset was sent to %s. %s", user, error)
