"""Sends texts to a connector within its limits, and tries again when that may help.

Only the requests themselves run in other threads. All waiting is done here, in short steps, so
that the caller can stop at any time.
"""

import json
import random
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread

from evalhub.engines.connectors.base import AskAgain, BadRequest, Connector, Declined, TooMany
from evalhub.engines.replies import Gap, Replies, translation_in
from evalhub.outbound.http import BadCertificate, Unavailable
from scoring import InputError

TRIES = 6
FIRST_PAUSE_SECONDS = 1.0
SLOW_SECONDS = 15.0
"""A wait for a reply is shown in steps of this."""
PROBE = "1, 2, 3."
"""An engine that takes this, having refused a text, finds fault with that text alone."""
GRACE_SECONDS = 2.0
"""For replies that are on their way when the caller stops."""
_GRACE_AFTER_FAILURE_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 300
_STEP_SECONDS = 0.5


class Stuck(InputError):
    """The run cannot get past these texts."""

    def __init__(self, reason: str, texts: list[str]) -> None:
        super().__init__(reason if reason.endswith(".") else f"{reason}.")
        self.texts = texts


@dataclass(eq=False)
class _Request:
    texts: list[str]
    failed_tries: int = 0
    failure: str = ""
    sent_at: float = 0
    probing_for: "_Request | None" = None


class Dispatcher:
    def __init__(
        self, connector: Connector, tries: int = TRIES, skip_failing: bool = False
    ) -> None:
        """With `skip_failing`, a text that fails every try is a gap, if the engine works."""
        self._connector = connector
        self._tries = tries
        self._skip_failing = skip_failing
        self._batch_texts = connector.batch_texts
        limit = connector.engine.requests_per_minute
        self._turn_seconds = 60 / limit if limit else 0
        self._next_turn = 0.0
        self._unsent: deque[str] = deque()
        self._to_send_first: deque[_Request] = deque()
        self._under_way: dict[_Request, Thread] = {}
        self._outcomes: SimpleQueue[tuple[_Request, Replies | Exception]] = SimpleQueue()

    def translate(self, texts: Iterable[str]) -> Iterator[Replies]:
        """Replies as they come, and none at each step of waiting. Call `stop` afterwards."""
        self._unsent.extend(texts)
        try:
            while self._unsent or self._to_send_first or self._under_way:
                self._send_if_due()
                yield self._receive()
        except Stuck:
            yield from self._last_replies(_GRACE_AFTER_FAILURE_SECONDS)
            raise

    def stop(self) -> Replies:
        """End what is under way, and give the replies that still came."""
        late: Replies = {}
        try:
            for replies in self._last_replies(GRACE_SECONDS):
                late |= replies
        finally:
            self._connector.interruption.interrupt()
            for thread in self._under_way.values():
                thread.join(0.2)  # so that a command is dead before this process can end
        return late

    @property
    def news(self) -> str:
        """Why it is slow, if it is."""
        lines = []
        pending = [*self._under_way, *self._to_send_first]
        worst = max(pending, key=lambda request: request.failed_tries, default=None)
        if worst and worst.failed_tries:
            lines.append(f"Try {worst.failed_tries} of {self._tries} failed: {worst.failure}.")
        now = time.monotonic()
        waited = max((now - request.sent_at for request in self._under_way), default=0)
        if waited >= SLOW_SECONDS:
            lines.append(f"No reply for {waited // SLOW_SECONDS * SLOW_SECONDS:g} seconds.")
        return " ".join(lines)

    def _has_more_to_send(self) -> bool:
        has_room = len(self._under_way) < self._connector.at_once
        return has_room and bool(self._to_send_first or self._unsent)

    def _send_if_due(self) -> None:
        while self._has_more_to_send() and time.monotonic() >= self._next_turn:
            request = self._to_send_first.popleft() if self._to_send_first else self._next_batch()
            request.sent_at = time.monotonic()
            self._next_turn = request.sent_at + self._turn_seconds
            # A daemon, since looking up a name or connecting cannot be interrupted.
            thread = Thread(target=self._ask, args=[request], daemon=True)
            thread.start()
            self._under_way[request] = thread

    def _next_batch(self) -> _Request:
        batch: list[str] = []
        room = self._connector.batch_bytes
        while self._unsent and len(batch) < self._batch_texts:
            room -= len(json.dumps(self._unsent[0])) + 2
            if batch and room < 0:
                break
            batch.append(self._unsent.popleft())
        return _Request(batch)

    def _ask(self, request: _Request) -> None:
        try:
            self._outcomes.put((request, _replies(self._connector, request.texts)))
        except Exception as error:
            self._outcomes.put((request, error))

    def _receive(self) -> Replies:
        seconds = _STEP_SECONDS
        if self._has_more_to_send():
            seconds = min(seconds, max(self._next_turn - time.monotonic(), 0))
        try:
            request, outcome = self._outcomes.get(timeout=seconds)
        except Empty:
            return {}
        del self._under_way[request]
        if isinstance(outcome, Exception):
            return self._after_failure(request, outcome)
        if request.probing_for:
            return self._narrow_down(request.probing_for)
        return outcome

    def _last_replies(self, seconds: float) -> Iterator[Replies]:
        """What is under way is paid for, so it is worth a short wait."""
        deadline = time.monotonic() + seconds
        while self._under_way and time.monotonic() < deadline:
            replies: Replies = {}
            with suppress(Empty):
                request, outcome = self._outcomes.get(timeout=_STEP_SECONDS)
                self._under_way.pop(request, None)
                if not (isinstance(outcome, Exception) or request.probing_for):
                    replies = outcome
            yield replies

    def _after_failure(self, request: _Request, error: Exception) -> Replies:
        request.failure = str(error).rstrip(".")
        if isinstance(error, AskAgain):
            self._to_send_first.appendleft(request)
        elif isinstance(error, Declined) and not request.probing_for:
            if isinstance(error, TooMany):  # if one text was to blame, the limit was never reached
                self._batch_texts = len(request.texts) // 2 or self._connector.batch_texts
            return self._narrow_down(request)
        elif isinstance(error, BadRequest):
            self._probe(request)
        elif isinstance(error, BadCertificate | Declined | InputError):
            raise _stuck_on(request)
        elif isinstance(error, Unavailable):
            self._try_later(request, error.wait)
        else:
            raise error
        return {}

    def _try_later(self, request: _Request, asked_seconds: float) -> None:
        backoff = FIRST_PAUSE_SECONDS * 2**request.failed_tries * random.uniform(1, 1.3)
        request.failed_tries += 1
        if asked_seconds > _LONGEST_PAUSE_SECONDS:
            request.failure += f" (it asks for a pause of {asked_seconds / 60:.0f} minutes)"
            raise _stuck_on(request)
        if request.failed_tries < self._tries:
            self._next_turn = max(self._next_turn, time.monotonic() + max(asked_seconds, backoff))
            self._to_send_first.appendleft(request)
            return
        if self._tries > 1:
            request.failure += f" (tried {self._tries} times)"
        if not self._skip_failing:
            raise _stuck_on(request)
        self._probe(request)

    def _probe(self, request: _Request) -> None:
        if request.probing_for:
            raise _stuck_on(request)
        self._to_send_first.appendleft(_Request([PROBE], probing_for=request))

    def _narrow_down(self, request: _Request) -> Replies:
        """Halve a batch until the text that is to blame stands alone."""
        texts = request.texts
        half = len(request.texts) // 2
        if not half:
            return {texts[0]: Gap(request.failure)}
        self._to_send_first.extendleft([_Request(texts[half:]), _Request(texts[:half])])
        return {}


def _stuck_on(request: _Request) -> Stuck:
    first = request.probing_for or request
    return Stuck(first.failure, first.texts)


def _replies(connector: Connector, texts: list[str]) -> Replies:
    try:
        found = connector.translate(texts)
        if not isinstance(found, list):
            raise TypeError("The translations are not a list.")
        return {
            text: translation_in(reply, text, connector.key)
            for text, reply in zip(texts, found, strict=True)
        }
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(
            "The engine's reply is not one translation for each text, as its kind should give."
        ) from error
