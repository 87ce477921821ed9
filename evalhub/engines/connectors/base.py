"""What all connectors share, and the ways in which a request can go wrong."""

import json
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import langcodes

from evalhub.engines.languages import chosen_codes
from evalhub.engines.models import Engine
from evalhub.outbound import http
from evalhub.outbound.interruption import Interruption
from evalhub.outbound.secrets import unseal
from scoring import InputError

REPLY_SECONDS = 180


class Declined(Exception):
    """The engine works, but will not translate a text of the batch."""


class TooMany(Declined):
    """The batch passed a limit that only the server knows. Half as many may do."""


class BadRequest(InputError):
    """The fault may be in one text, or in every request."""


class AskAgain(Exception):
    """The connector has learnt how this server wants to be asked."""


class Connector(ABC):
    batch_texts = 1
    batch_bytes = 100_000
    at_once = 1
    """Requests under way together."""

    def __init__(self, engine: Engine, source: str, target: str) -> None:
        self.engine = engine
        self.key = unseal(engine.sealed_key)
        self.interruption = Interruption()
        chosen = chosen_codes(engine.language_codes)
        self.source = chosen.get(source) or self.source_code(langcodes.get(source))
        self.target = chosen.get(target) or self.target_code(langcodes.get(target))

    def source_code(self, language: langcodes.Language) -> str:
        return str(language)

    def target_code(self, language: langcodes.Language) -> str:
        """Refuses a variety that the engine lacks."""
        return str(language)

    @abstractmethod
    def translate(self, texts: list[str]) -> list[str]:
        """Raises `http.Unavailable` if another try may work, and `InputError` if not."""

    def without_key(self, message: str) -> str:
        """Some services quote the key in their refusal."""
        for spelling in (self.key, json.dumps(self.key)[1:-1], self.key.replace("/", r"\/")):
            message = message.replace(spelling, "[key]") if spelling else message
        return message


class HttpConnector(Connector):
    def post(self, path: str, headers: dict[str, str] | None = None, **body: Any) -> Any:
        reply = http.post(self._url(path), REPLY_SECONDS, headers, self.interruption, **body)
        if reply.status >= 300:
            self.refuse(reply)
        answer = json.loads(reply.text)
        if error := self.error_in(answer):
            quoted = json.dumps(error, ensure_ascii=False)
            self.refuse(reply._replace(status=_status_of(error), text=quoted))
        return answer

    def address(self) -> str:
        return self.engine.url

    def _url(self, path: str) -> str:
        """The address may have a query, and may hold the start of the path or all of it."""
        parts = urlsplit(self.address())
        base = parts.path.rstrip("/").removesuffix(path).removesuffix(path.rpartition("/")[0])
        return parts._replace(path=base + path, fragment="").geturl()

    def error_in(self, answer: Any) -> Any:
        """A gateway that has already sent status 200 can only put an error in the body."""
        return answer.get("error")

    def refuse(self, reply: http.Reply) -> None:
        shown = reply._replace(text=self.without_key(reply.text))
        self.check_refusal(reply, shown.excerpt)
        if reply.status == 413:
            raise TooMany("it is too long for the engine")
        try:
            shown.require_success(self.engine.get_kind_display())
        except InputError as refusal:
            if reply.status in (400, 422):
                raise BadRequest(str(refusal)) from refusal
            raise

    def check_refusal(self, reply: http.Reply, excerpt: str) -> None:
        """Raise for a refusal that the status alone would misread. Quote only the `excerpt`."""


def _status_of(error: Any) -> int:
    """The status that an error in a body stands for. One that names none may pass."""
    for name in ("code", "status", "responseStatus"):
        with suppress(LookupError, TypeError, ValueError):
            if 400 <= int(error[name]) < 600:
                return int(error[name])
    return 502
