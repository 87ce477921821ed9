"""Requests and their answers, by paths and ids."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import count
from typing import Any
from urllib.parse import urlencode

from evalhub_client import options
from evalhub_client.bodies import Body, form_body, json_body, upload_of
from evalhub_client.errors import Refused, ServerFault, Unreachable
from evalhub_client.transport import Transport

Record = dict[str, Any]
PAGE_SIZE = 1000


class Api:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    def get(self, path: str, /, **query: Any) -> Any:
        return _parsed(self.download(path, **query))

    def download(self, path: str, /, **query: Any) -> Iterator[bytes]:
        """A refusal comes at once, and the content as it is read."""
        return self._send("GET", _with_query(path, query), None, repeatable=True)

    def records(self, path: str, /, **query: Any) -> Iterator[Record]:
        """Of a download in JSON Lines."""
        rest = b""
        for chunk in self.download(path, **query):
            *lines, rest = (rest + chunk).split(b"\n")
            yield from map(json.loads, lines)

    def rows(self, path: str, /, **query: Any) -> Iterator[Record]:
        """Of a list, page after page."""
        for number in count(1):
            page = self.get(path, **query, page=number, page_size=PAGE_SIZE)
            yield from page["results"]
            if not page["next"]:
                return

    def post(
        self, path: str, values: Mapping[str, Any] | None = None, repeatable: bool = False
    ) -> Any:
        return _parsed(self._send("POST", path, json_body(values or {}), repeatable))

    def patch(self, path: str, values: Mapping[str, Any]) -> Any:
        return _parsed(self._send("PATCH", path, json_body(values), repeatable=False))

    def delete(self, path: str, /, **query: Any) -> None:
        b"".join(self._send("DELETE", _with_query(path, query), None, repeatable=False))

    def form(
        self, operation: options.Operation, values: Mapping[str, Any], closing: ExitStack
    ) -> dict[str, Any]:
        """The values that are set, with their files opened until `closing` ends."""
        fields = options.given(operation, values)
        for option in operation:
            if (value := fields.get(option.name)) is None:
                continue
            is_several = option.many and isinstance(value, list | tuple)
            sent = list(value) if is_several else [value]
            if option.kind == "file":
                sent = [upload_of(file, closing) for file in sent]
            fields[option.name] = sent if option.many else sent[0]
        return fields

    def upload(self, path: str, fields: Mapping[str, Any]) -> Any:
        """The same file twice is harmless, so an upload is tried again if its answer is lost."""
        return _parsed(self._send("POST", path, form_body(fields), repeatable=True))

    def _send(self, method: str, path: str, body: Body | None, repeatable: bool) -> Iterator[bytes]:
        status, chunks = self.transport.send(method, path, body, repeatable)
        if status >= 500:
            b"".join(chunks)
            raise ServerFault(f"The server failed (status {status}). Its log has the cause.")
        if status >= 400:
            raise Refused(_reason(status, b"".join(chunks)), status)
        return chunks


def _with_query(path: str, query: Mapping[str, Any]) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def _parsed(chunks: Iterator[bytes]) -> Any:
    try:
        return json.loads(b"".join(chunks))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Unreachable("The answer is not EvalHub's. Check the server's address.") from error


def _reason(status: int, content: bytes) -> str:
    try:
        found = json.loads(content)
    except ValueError:
        if status == 404:
            return "That address has no EvalHub API, or one of an earlier release."
        return f"The request was refused with status {status}, perhaps by a proxy."
    if status == 401:
        return "The server does not know that token. It may have been revoked."
    return " ".join(_messages(found))


def _messages(found: Any, field: str = "") -> Iterator[str]:
    """The API nests them by field, and by place in a list."""
    if isinstance(found, dict):
        for name, inner in found.items():
            is_field = name not in ("detail", "non_field_errors") and not name.isdecimal()
            yield from _messages(inner, name if is_field else field)
    elif isinstance(found, list):
        for inner in found[:5]:
            yield from _messages(inner, field)
    else:
        yield f"{field}: {found}" if field else str(found)
