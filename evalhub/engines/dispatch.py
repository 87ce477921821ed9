"""Sends texts to a connector within its limits, and tries again when that may help."""

import json
import random
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

from evalhub.engines.connectors import Connector, TooMany
from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.formats.records import is_storable
from evalhub.outbound.http import Unavailable
from scoring import InputError

TRIES = 6
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 300


class Dispatcher:
    def __init__(self, connector: Connector) -> None:
        self.connector, self.batch_texts = connector, connector.batch_texts
        limit = connector.engine.requests_per_minute
        self._gap, self._next_turn, self._turns = 60 / limit if limit else 0, 0.0, threading.Lock()

    def translate(self, texts: Sequence[str]) -> Iterator[dict[str, str]]:
        """Each batch as it comes back. All that came back is given before any error is raised."""
        waiting = dict.fromkeys(texts)
        with ThreadPoolExecutor(self.connector.at_once) as pool:
            while waiting:
                batches = islice(self._batches(list(islice(waiting, 2000))), self.connector.at_once)
                sent = [pool.submit(self._send, batch) for batch in batches]
                for translated in (
                    one.result() for one in as_completed(sent) if not one.exception()
                ):
                    yield translated
                    for text in translated:
                        del waiting[text]
                for one in sent:
                    one.result()

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        room = self.connector.batch_bytes
        for text in texts:
            size = len(json.dumps(text)) + 2
            if batch and (len(batch) >= self.batch_texts or size > room):
                yield batch
                batch, room = [], self.connector.batch_bytes
            batch.append(text)
            room -= size
        yield batch

    def _send(self, batch: list[str]) -> dict[str, str]:
        for attempt in range(TRIES):
            self._wait_for_turn()
            try:
                return self._ask(batch)
            except TooMany as refusal:
                if len(batch) == 1:
                    raise InputError(f"{refusal} The text begins {batch[0][:60]!r}.") from refusal
                self.batch_texts = len(batch) // 2
                return {}
            except Unavailable as failure:
                reason, backoff = failure, FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(1, 1.3)
                if failure.wait > _LONGEST_PAUSE_SECONDS:
                    break
                with self._turns:
                    self._next_turn = max(
                        self._next_turn, time.monotonic() + max(failure.wait, backoff)
                    )
        raise InputError(f"{reason} (tried {attempt + 1} times). Another run will go on from here.")

    def _wait_for_turn(self) -> None:
        with self._turns:
            turn = max(self._next_turn, time.monotonic())
            self._next_turn = turn + self._gap
        time.sleep(max(turn - time.monotonic(), 0))

    def _ask(self, batch: list[str]) -> dict[str, str]:
        try:
            found = dict(zip(batch, self.connector.translate(batch), strict=True))
            if all(
                is_storable(text) and len(text) <= SEGMENT_CHARACTERS for text in found.values()
            ):
                return found
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(
                "The engine's reply is not one translation for each text, as its kind should give."
            ) from error
        raise InputError("The engine gave a translation that is too long, or holds a NUL.")
