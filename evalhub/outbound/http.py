"""Requests to addresses that users have typed, which must not reach the server's own network."""

import ipaddress
import socket
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

import httpx

from evalhub.outbound import config
from scoring import InputError

REPLY_BYTES = 10_000_000
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unavailable(Exception):
    """A failure that may pass. `wait` is the seconds that the other side asked for, or 0."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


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
    return httpx.create_ssl_context()


def post(url: str, seconds: float, headers: dict[str, str] | None = None, **body: Any) -> Reply:
    """Connects to the very addresses that were checked, and follows no redirect."""
    parsed, deadline = _parsed(url), time.monotonic() + seconds
    options = {
        "headers": {
            "Host": parsed.netloc.decode(),
            "Accept-Encoding": "identity",
            **(headers or {}),
        }
    }
    options |= {"extensions": {"sni_hostname": parsed.raw_host.decode()}, **body}
    try:
        found = socket.getaddrinfo(parsed.raw_host, _port(parsed), type=socket.SOCK_STREAM)
        *earlier, last = addresses = [str(entry[4][0]) for entry in found]
        _require_allowed(parsed, addresses)
        for address in earlier:
            with suppress(httpx.ConnectError):
                return _exchange(parsed.copy_with(host=address), deadline, options)
        return _exchange(parsed.copy_with(host=last), deadline, options)
    except (OSError, httpx.HTTPError) as error:
        raise Unavailable(f"{parsed.host} cannot be reached: {type(error).__name__}") from error


def _exchange(url: httpx.URL, deadline: float, options: dict[str, Any]) -> Reply:
    content, timeout = bytearray(), max(deadline - time.monotonic(), 1)
    client = httpx.Client(verify=_tls(), trust_env=False, timeout=timeout)
    with client, client.stream("POST", url, **options) as reply:
        for chunk in reply.iter_raw():
            content += chunk
            if len(content) > REPLY_BYTES or time.monotonic() > deadline:
                raise InputError("The reply was too long, or came too slowly.")
    wait = _seconds(reply.headers.get("Retry-After", ""))
    return Reply(reply.status_code, content.decode(errors="replace"), wait)


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        if retry_after.replace(".", "", 1).isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
