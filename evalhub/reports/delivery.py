"""The job that sends one notice to one recipient."""

import hmac
import json
import smtplib
import time
from base64 import b64decode, b64encode
from datetime import timedelta
from textwrap import shorten

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils import timezone

from evalhub.accounts.mail import require_server
from evalhub.formats.writers import MEDIA_TYPES
from evalhub.jobs.runner import Later, Progress
from evalhub.outbound import http
from evalhub.outbound.secrets import unseal
from evalhub.reports.files import report_file
from evalhub.reports.models import Delivery, Notice
from scoring import InputError

PAUSES = [timedelta(minutes=minutes) for minutes in (0.25, 5, 30, 120, 300, 600)]
_WEBHOOK_SECONDS = 15


def deliver(report: Progress, delivery: int) -> None:
    unsent = Delivery.objects.filter(pk=delivery, sent=None)
    if not (found := unsent.first()):
        return
    unsent.update(tries=found.tries + 1)
    try:
        (_post if found.channel.is_webhook else _mail)(found)
    except http.Unavailable as failure:
        if found.tries >= len(PAUSES):
            raise InputError(f"{failure} (tried {found.tries + 1} times).") from failure
        wait = max(PAUSES[found.tries], timedelta(seconds=min(failure.wait, 86400)))
        raise Later(f"{failure}. It will be tried again.", wait) from failure
    unsent.update(sent=timezone.now())


def _summary(notice: Notice) -> list[str]:
    return [text for _, text in notice.report.summary] if notice.report else []


def _mail(delivery: Delivery) -> None:
    require_server()
    notice = delivery.notice
    message = EmailMessage(
        shorten(f"[EvalHub {notice.project}] {notice.text}", 200),
        "\n\n".join([notice.text, *_summary(notice), settings.SITE_URL + notice.path]),
        to=[delivery.channel.address],
        headers={"Message-ID": f"<{delivery.key}@evalhub>", "Auto-Submitted": "auto-generated"},
    )
    for kind in ("html", "xlsx") if notice.report else ():
        content = b"".join(report_file(notice.report, kind).chunks)  # type: ignore[arg-type]
        message.attach(f"report.{kind}", content, MEDIA_TYPES[kind].partition(";")[0])
    try:
        message.send()
    except OSError as error:
        refusals = (
            error.recipients.values() if isinstance(error, smtplib.SMTPRecipientsRefused) else ()
        )
        code = next((code for code, _ in refusals), getattr(error, "smtp_code", 0))
        failure = InputError if code >= 500 else http.Unavailable
        raise failure(f"The mail server did not take the message: {error}") from error


def _post(delivery: Delivery) -> None:
    """Signed as the Standard Webhooks specification says. Chat services show the `text`."""
    notice = delivery.notice
    key = f"msg_{delivery.key.hex}"
    now = str(int(time.time()))
    data = {"project": notice.project.name, "url": settings.SITE_URL + notice.path}
    data |= {"html": notice.report.html} if notice.report else {}
    text = "\n".join([notice.text, *_summary(notice)])
    event = {
        "type": notice.kind,
        "timestamp": notice.created.isoformat(),
        "text": text,
        "data": data,
    }
    body = json.dumps(event).encode()
    secret = b64decode(unseal(delivery.channel.sealed_secret).removeprefix("whsec_"))
    signature = b64encode(hmac.digest(secret, f"{key}.{now}.".encode() + body, "sha256")).decode()
    headers = {"webhook-id": key, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    headers["Content-Type"] = "application/json"
    http.post(delivery.channel.address, _WEBHOOK_SECONDS, headers, content=body).require_success(
        "The webhook"
    )
