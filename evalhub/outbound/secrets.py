"""Keys at rest, encrypted with one that comes from the server's secret."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from scoring import InputError


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("stored keys", "", algorithm="sha256").digest()))


def seal(key: str) -> str:
    return _cipher().encrypt(key.encode()).decode() if key else ""


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken as error:
        raise InputError(
            "Its key was stored under another server secret. Enter it again."
        ) from error
