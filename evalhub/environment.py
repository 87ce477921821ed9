"""The settings that follow from the site's address and the mail server's."""

from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from scoring import InputError

if TYPE_CHECKING:
    from django.http import HttpRequest

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


def for_site(url: str) -> dict[str, Any]:
    """An https address means that a proxy in front ends TLS, and is the only way in."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path:
        raise InputError("EVALHUB_URL must look like https://evalhub.example.com, with no path.")
    secure = {
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": parts.netloc,
        "SECURE_REDIRECT_EXEMPT": ["^healthz$"],
        "SECURE_HSTS_SECONDS": 180 * 24 * 3600,  # too short for browsers' lists to take it unasked
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
        "AXES_CLIENT_IP_CALLABLE": _address_seen_by_proxy,
    }
    return {"CSRF_TRUSTED_ORIGINS": [url]} | (secure if parts.scheme == "https" else {})


def _address_seen_by_proxy(request: "HttpRequest") -> str:
    """The proxy adds the last entry. Earlier ones are whatever the client sent."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    return str(forwarded or request.META["REMOTE_ADDR"])


def for_mail(url: str) -> dict[str, Any]:
    if not url:
        return {"EMAIL_HOST": ""}
    parts = urlsplit(url)
    if parts.scheme not in _MAIL_PORTS or not parts.hostname:
        raise InputError("EVALHUB_EMAIL_URL must look like smtp+tls://user:password@host:587.")
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": parts.port or _MAIL_PORTS[parts.scheme],
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_TLS": parts.scheme == "smtp+tls",
        "EMAIL_USE_SSL": parts.scheme == "smtps",
        "EMAIL_TIMEOUT": 20,
    }
