import secrets
import uuid
from base64 import b64encode
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.urls import reverse

from evalhub.accounts import mail
from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.edits import locked
from evalhub.core.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.jobs.runner import in_group
from evalhub.reports.models import Channel, Notice
from scoring import InputError


def request_report(project: Project, corpora: Iterable[Corpus] = (), send: bool = False) -> Job:
    """On the corpora, or with none on the whole project."""
    if any(corpus.project_id != project.pk for corpus in corpora):
        raise InputError(f"A report's corpora must all be in {project}.")
    arguments = {"scope": sorted({corpus.pk for corpus in corpora}), "request": uuid.uuid4().hex}
    title = f"Report on {', '.join(map(str, corpora)) or project}"
    return jobs.enqueue(project, "report", title, False, owner=project.pk, send=send, **arguments)


@transaction.atomic
def announce(project: Project, kind: str, about: object, text: str, path: str, **more: Any) -> None:
    """Nothing happens if the same event has been announced before."""
    fields = {"text": text, "path": path, **more}
    notice, is_new = project.notices.get_or_create(kind=kind, about=str(about), defaults=fields)
    wanted = {"reports" if kind == Notice.Kind.REPORT else "alerts": True}
    for channel in project.channels.filter(**wanted) if is_new else ():
        _queue(notice, channel)


def _queue(notice: Notice, channel: Channel) -> Job:
    delivery = notice.deliveries.create(channel=channel, key=uuid.uuid4())
    title = f"Send {notice.get_kind_display().lower()} to {channel}"
    with in_group(""):  # a schedule's run does not wait for a recipient that is down
        return jobs.enqueue(channel.project, "deliver", title, True, delivery=delivery.pk)


@transaction.atomic
def send_test(channel: Channel) -> Job:
    text = f"This is a test for {channel}."
    path = reverse("admin:index")
    notice = channel.project.notices.create(
        kind=Notice.Kind.TEST, about=uuid.uuid4().hex, text=text, path=path
    )
    return _queue(notice, channel)


@transaction.atomic
def add_channel(project: Project, name: str, address: str, **wanted: bool) -> tuple[Channel, str]:
    """With a webhook's signing secret, which cannot be read again."""
    check_fields(Channel, name=name, address=address)
    channel = Channel(project=project, name=name, address=address, **wanted)
    _check_address(channel)
    if locked(project).channels.filter(name=name, address=address).exists():
        raise InputError(f"{name} is a recipient already. A webhook's page can renew its secret.")
    secret = _new_secret(channel) if channel.is_webhook else ""
    channel.save()
    record("Added", channel)
    return channel, secret


@transaction.atomic
def renew_secret(channel: Channel) -> str:
    """The old one signs nothing more."""
    if not channel.is_webhook:
        raise InputError(f"{channel} is an e-mail address, and has no secret.")
    secret = _new_secret(channel)
    channel.save(update_fields=["sealed_secret"])
    record("Renewed the secret of", channel)
    return secret


def _new_secret(channel: Channel) -> str:
    from evalhub.outbound.secrets import seal

    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    channel.sealed_secret = seal(secret)
    return secret


def _check_address(channel: Channel) -> None:
    from evalhub.outbound import http

    if channel.is_webhook:
        return http.check(channel.address)
    try:
        validate_email(channel.address)
    except ValidationError as error:
        raise InputError("Give one e-mail address, or a URL that begins with https://.") from error
    return mail.require_server()
