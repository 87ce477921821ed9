"""What an engine sent for one text: its translation, or a gap."""

from dataclasses import dataclass

from evalhub.formats.limits import SEGMENT_CHARACTERS
from evalhub.formats.records import is_storable

_REASONING_TAGS = [
    *((f"<{name}>", f"</{name}>") for name in ("think", "thinking", "thought", "reasoning")),
    ("[THINK]", "[/THINK]"),
]
_SHORTEST_REAL_KEY = 12
"""Servers that check no key are given a word for one, which a translation may well hold."""


@dataclass(frozen=True)
class Gap:
    """A text has no translation."""

    reason: str


Replies = dict[str, str | Gap]
"""By the text that was sent."""


def translation_in(reply: str, text: str, key: str) -> str | Gap:
    """Tags that the text itself has belong to its translation, and are no reasoning."""
    for opening, closing in _REASONING_TAGS:
        # The opening tag can be missing, as some servers put it in the prompt.
        if (surplus := reply.count(closing) - text.count(closing)) > 0:
            answer = reply.split(closing, surplus)[-1].strip()
            reasoned_last = not answer and opening in reply
            reply = reply.partition(opening)[0].strip() if reasoned_last else answer
        if reply.count(opening) > text.count(opening):
            return Gap("the model did not finish its reasoning")
    if not any(character.isprintable() and not character.isspace() for character in reply):
        return Gap("the reply was blank")
    if len(reply) > SEGMENT_CHARACTERS or not is_storable(reply):
        return Gap("the reply is too long, or holds a NUL")
    if len(key) >= _SHORTEST_REAL_KEY and key in reply and key not in text:
        return Gap("the reply quoted the engine's key")
    return reply
