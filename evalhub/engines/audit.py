"""Tells a broken engine's output from a poor one's, before it can become a version."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evalhub.engines.replies import Gap
from scoring import InputError

_GAPS_SHARE = 0.05
_GAPS_ALWAYS_ALLOWED = 3
_SENTENCE_CHARACTERS = 20
_NUMBERS_SHOWN = 20


class Suspect(InputError):
    """The output looks like a fault of the engine."""


def _segments_named(numbers: Sequence[int]) -> str:
    shown = ", ".join(map(str, sorted(numbers)[:_NUMBERS_SHOWN]))
    if len(numbers) > _NUMBERS_SHOWN:
        return f"segments {shown} and {len(numbers) - _NUMBERS_SHOWN:,} more"
    return f"segments {shown}" if len(numbers) > 1 else f"segment {shown}"


class Audit:
    """Sees each reply as it comes, so that a broken run stops before all of it is paid for."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._asked = 0
        self._gaps: dict[str, list[int]] = defaultdict(list)
        self._texts: set[int] = set()
        self._texts_by_reply: Counter[int] = Counter()
        self._commonest = ""
        self._too_common = ""

    def add(self, numbers: Sequence[int], text: str, reply: str | Gap) -> None:
        """The segments with these numbers have this text."""
        self._asked += len(numbers)
        if isinstance(reply, Gap):
            self._gaps[reply.reason] += numbers
            return
        # Texts that differ only in case, spaces or punctuation may well share a translation.
        letters = hash("".join(filter(str.isalnum, text.casefold())))
        if letters in self._texts:
            return
        self._texts.add(letters)
        self._texts_by_reply[hash(reply)] += 1
        if self._repeats(reply) > self._repeats(self._commonest):
            self._commonest = reply
        if self._repeats(reply) >= self._too_many_repeats(reply):
            self._too_common = reply

    def check(self) -> None:
        if self._missing > max(_GAPS_SHARE * self._size, _GAPS_ALWAYS_ALLOWED):
            raise Suspect(self.gaps)
        if self._too_common:
            raise self._repeated(self._too_common)

    def check_whole(self) -> None:
        """Adds the rules for a corpus with few distinct texts."""
        self.check()
        if self._missing > self._asked / 2:
            raise Suspect(self.gaps)
        if self._repeats(self._commonest) > max(len(self._texts) / 2, 2):
            raise self._repeated(self._commonest)

    def require_some_text(self) -> None:
        if not self._texts:
            raise InputError(f"Nothing was translated. {self.gaps}".strip())

    @property
    def gaps(self) -> str:
        if not self._missing:
            return ""
        causes = [f"{_segments_named(found)}: {reason}" for reason, found in self._gaps.items()]
        if len(causes) > 5:
            causes[5:] = ["and others"]
        return f"No translation for {self._missing:,} of {self._size:,} ({'; '.join(causes)})."

    @property
    def _missing(self) -> int:
        return sum(map(len, self._gaps.values()))

    def _repeats(self, reply: str) -> int:
        return self._texts_by_reply[hash(reply)]

    def _too_many_repeats(self, reply: str) -> float:
        """Many texts can mean "Yes." or "Thank you.", but few mean the same sentence."""
        if len(reply) < _SENTENCE_CHARACTERS:
            return max(0.2 * self._size, 5)
        return min(max(0.02 * self._size, 5), 100)

    def _repeated(self, reply: str) -> Suspect:
        return Suspect(
            f"The engine gave one reply for {self._repeats(reply):,} different texts: "
            f"{reply[:200]!r}."
        )
