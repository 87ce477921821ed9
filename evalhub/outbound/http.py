"""Requests to addresses that users have typed, which must not reach the server's own network."""

import ipaddress
import os
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx

from evalhub.outbound import config
from evalhub.outbound.interruption import Interruption
from scoring import InputError

REPLY_BYTES = 10_000_000
_CONNECT_SECONDS = 15
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unavailable(Exception):
    """A failure that may pass. `wait` is the seconds that the other side asked for, or 0."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class BadCertificate(Unavailable):
    """It passes only when somebody renews the certificate or trusts its authority."""


class Reply(NamedTuple):
    status: int
    text: str
    retry_after: float

    def require_success(self, who: str) -> None:
        problem = f"{who} answered {self.status}: {self.excerpt}"
        if self.status in (408, 429) or self.status >= 500:
            raise Unavailable(problem, self.retry_after)
        if self.status >= 300:
            raise InputError(problem)

    @property
    def excerpt(self) -> str:
        return " ".join(self.text.replace("\0", " ").split())[:300]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inside = (
            ipaddress.IPv4Address(ip.packed[-4:])
            if ip in _NAT64
            else ip.ipv4_mapped or ip.sixtofour
        )
        ip = inside or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def _parsed(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        parsed = httpx.URL(url)
        if (
            parsed.scheme in ("http", "https")
            and parsed.host
            and not parsed.userinfo
            and _port(parsed) < 65536
        ):
            return parsed
    raise InputError("An address must look like https://host/path, with no password in it.")


def _port(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _place(url: httpx.URL) -> str:
    return f"[{url.host}]:{_port(url)}" if ":" in url.host else f"{url.host}:{_port(url)}"


def _require_allowed(url: httpx.URL, addresses: list[str]) -> None:
    if not all(map(is_public, addresses)) and _place(url) not in config.private_addresses():
        raise InputError(
            f"{_place(url)} is a private address. The server's operator can allow it under "
            "private_addresses in its configuration."
        )


def check(url: str) -> None:
    """Refuse what is plainly wrong. A name is looked up only when it is used, as it may change."""
    parsed = _parsed(url)
    try:
        address = ipaddress.ip_address("127.0.0.1" if parsed.host == "localhost" else parsed.host)
    except ValueError:
        return
    _require_allowed(parsed, [str(address)])


@cache
def _tls() -> ssl.SSLContext:
    """Trusts the system's authorities and the usual public ones, which some systems lack. An
    operator who names a file or folder of them gets only those."""
    context = httpx.create_ssl_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        context.load_default_certs()
    return context


def post(
    url: str,
    seconds: float,
    headers: dict[str, str] | None = None,
    interruption: Interruption | None = None,
    **body: Any,
) -> Reply:
    """Connects to the very addresses that were checked, and follows no redirect."""
    parsed = _parsed(url)
    deadline = time.monotonic() + seconds
    headers = {"Host": parsed.netloc.decode(), "Accept-Encoding": "identity", **(headers or {})}
    try:
        with _hanging_up(interruption or Interruption()) as trace:
            extensions = {"sni_hostname": parsed.raw_host.decode(), "trace": trace}
            return _send(parsed, deadline, {"headers": headers, "extensions": extensions, **body})
    except httpx.ReadTimeout as error:
        raise Unavailable(f"{parsed.host} did not answer in {seconds:g} seconds") from error
    except (OSError, httpx.HTTPError) as error:
        raise _failure(parsed.host, error) from error


@contextmanager
def _hanging_up(interruption: Interruption) -> Iterator[Callable[[str, Any], None]]:
    """A trace for httpx, by which an interruption closes the connection that it makes."""
    with ExitStack() as stack:

        def trace(event: str, details: Any) -> None:
            if event == "connection.connect_tcp.complete":
                # A duplicate, since TLS takes the original over.
                line = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
                stack.enter_context(interruption.ended_by(lambda: line.shutdown(socket.SHUT_RDWR)))

        yield trace


def _send(url: httpx.URL, deadline: float, options: dict[str, Any]) -> Reply:
    found = socket.getaddrinfo(url.raw_host, _port(url), type=socket.SOCK_STREAM)
    *earlier, last = addresses = [str(entry[4][0]) for entry in found]
    _require_allowed(url, addresses)
    for address in earlier:
        try:
            return _exchange(url.copy_with(host=address), deadline, options)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if isinstance(_system_error(error), ssl.SSLCertVerificationError):
                raise
    return _exchange(url.copy_with(host=last), deadline, options)


def _exchange(url: httpx.URL, deadline: float, options: dict[str, Any]) -> Reply:
    content = bytearray()
    seconds = max(deadline - time.monotonic(), 1)
    timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    client = httpx.Client(verify=_tls(), trust_env=False, timeout=timeout)
    with client, client.stream("POST", url, **options) as reply:
        for chunk in reply.iter_raw():
            content += chunk
            if len(content) > REPLY_BYTES or time.monotonic() > deadline:
                raise InputError("The reply was too long, or came too slowly.")
    wait = _seconds(reply.headers.get("Retry-After", ""))
    return Reply(reply.status_code, content.decode(errors="replace"), wait)


def _system_error(error: BaseException | None) -> OSError | None:
    if error is None or isinstance(error, OSError):
        return error
    return _system_error(error.__cause__ or error.__context__)


def _failure(host: str, error: Exception) -> Unavailable:
    """httpx's own words are left out, since they can quote a header with a key."""
    cause = _system_error(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return BadCertificate(
            f"The certificate of {host} is not trusted: {cause.verify_message.rstrip('.')}"
        )
    if isinstance(cause, ssl.SSLError):
        return Unavailable(f"{host} made no secure connection: {cause.reason or 'it hung up'}")
    reason = cause.strerror if cause and cause.strerror else type(error).__name__
    return Unavailable(f"{host} cannot be reached: {reason}")


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        if retry_after.replace(".", "", 1).isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
