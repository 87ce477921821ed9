"""The API of a server. Proxies and certificates are the system's."""

import time
from collections.abc import Iterator
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from evalhub_client.bodies import Body
from evalhub_client.errors import Refused, Unreachable
from evalhub_client.transport import Reply, Transport

PAUSES = (0.5, 2, 5)
"""The seconds before each further try."""
_SILENCE_SECONDS = 3600  # a large import is stored before it is answered
_BUSY = (429, 502, 503, 504)
_CHUNK_BYTES = 1 << 20


class _NoRedirects(HTTPRedirectHandler):
    """The token must not follow to another address."""

    def redirect_request(self, *arguments: object, **options: object) -> None:
        return None


class Http(Transport):
    def __init__(self, url: str, token: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise Refused("A server's address looks like https://evalhub.example.com.")
        if not (token := token.strip()):
            raise Refused(f"Give a token for {url}, as in EVALHUB_TOKEN. Its console makes one.")
        if not (token.isascii() and token.isprintable()):
            raise Refused("That is not a token. One begins with evh_.")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._token = token
        self._opener = build_opener(_NoRedirects)

    def send(self, method: str, path: str, body: Body | None, repeatable: bool) -> Reply:
        for pause in PAUSES:
            try:
                reply = self._open(method, path, body)
            except (OSError, HTTPException) as error:
                if not _is_worth_another_try(error, repeatable):
                    raise self._unreachable(error, repeatable) from error
            else:
                if reply.status not in _BUSY or not (repeatable or reply.status == 429):
                    return self._checked(reply)
                reply.close()
            time.sleep(pause)
        try:
            return self._checked(self._open(method, path, body))
        except (OSError, HTTPException) as error:
            raise self._unreachable(error, repeatable) from error

    def _open(self, method: str, path: str, body: Body | None) -> HTTPResponse:
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "evalhub-client"}
        if body:
            headers |= {"Content-Type": body.content_type, "Content-Length": str(body.length)}
        data = body.chunks() if body else None
        request = Request(f"{self.url}/api/v1/{path}", data, headers, method=method)
        try:
            return self._opener.open(request, timeout=_SILENCE_SECONDS)
        except HTTPError as error:  # which is the reply too
            return error  # type: ignore[return-value]

    def _checked(self, reply: HTTPResponse) -> Reply:
        if 300 <= reply.status < 400:
            place = reply.headers.get("Location", "").partition("/api/v1/")[0]
            reply.close()
            raise Unreachable(
                f"{self.url} redirects to {place}. If that is right, give that address."
            )
        if reply.status in _BUSY:
            reply.close()
            raise Unreachable(f"{self.url} is busy or down (status {reply.status}).")
        return Reply(reply.status, self._chunks(reply))

    def _chunks(self, reply: HTTPResponse) -> Iterator[bytes]:
        with reply:
            try:
                while data := reply.read(_CHUNK_BYTES):
                    yield data
            except (OSError, HTTPException) as error:
                raise Unreachable(f"The answer from {self.url} broke off.") from error
            if reply.length:  # a read of some bytes does not notice that the rest is missing
                raise Unreachable(f"The answer from {self.url} broke off.")

    def _unreachable(self, error: Exception, repeatable: bool) -> Unreachable:
        cause = _cause_of(error)
        message = f"{self.url} cannot be reached: {getattr(cause, 'strerror', None) or cause}."
        if not (repeatable or isinstance(cause, ConnectionRefusedError)):
            message += " The request may have been carried out, so look before you repeat it."
        return Unreachable(message)


def _cause_of(error: Exception) -> object:
    return error.reason if isinstance(error, URLError) else error


def _is_worth_another_try(error: Exception, repeatable: bool) -> bool:
    """A refused connection has carried nothing. A bad name or certificate will not get better."""
    cause = _cause_of(error)
    if isinstance(cause, ConnectionRefusedError):
        return True
    return repeatable and isinstance(cause, ConnectionError | HTTPException)
