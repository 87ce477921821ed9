"""Words as strings, for results that people read. Scores use the compiled tokenisers instead."""

import unicodedata
from collections.abc import Iterable, Sequence

import regex

from scoring.text.languages import UNSPACED_CHARACTER

_UNSPACED = UNSPACED_CHARACTER.pattern
_WORD = rf"[{_UNSPACED}&&[\p{{L}}\p{{M}}\p{{Nd}}]]|[[\p{{L}}\p{{M}}\p{{Nd}}]--{_UNSPACED}]+"
_WORDS = regex.compile(_WORD, regex.VERSION1)
_PIECES = regex.compile(rf"{_WORD}|\s+|.", regex.VERSION1 | regex.DOTALL)

Phrase = tuple[str, ...]


def words_of(text: str) -> list[str]:
    """LTV's tokens.

    >>> words_of("L'été, 東京!")
    ['l', 'été', '東', '京']
    """
    return list(_WORDS.findall(unicodedata.normalize("NFC", text).lower()))


def pieces_of(text: str) -> list[str]:
    """Words, spaces and marks, which join to the text again."""
    return list(_PIECES.findall(text))


def joined(phrase: Iterable[str]) -> str:
    return str(regex.sub(rf"(?<={_UNSPACED}) (?={_UNSPACED})", "", " ".join(phrase)))


class Glossary:
    """Source terms with the target terms that are allowed for each, matched as whole words."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self.targets: dict[Phrase, set[Phrase]] = {}
        for source, target in entries:
            if (term := tuple(words_of(source))) and (wanted := tuple(words_of(target))):
                self.targets.setdefault(term, set()).add(wanted)
        self._lengths: dict[str, list[int]] = {}
        for term in sorted(self.targets, key=len, reverse=True):
            if len(term) not in self._lengths.setdefault(term[0], []):
                self._lengths[term[0]].append(len(term))

    def terms_in(self, words: Sequence[str]) -> list[Phrase]:
        """From the left, the longest first, so that "orden del día" is not also "orden"."""
        found = []
        at = 0
        while at < len(words):
            choices = (tuple(words[at : at + size]) for size in self._lengths.get(words[at], ()))
            term = next((choice for choice in choices if choice in self.targets), ())
            if term:
                found.append(term)
                at += len(term)
            else:
                at += 1
        return found

    def uses(self, term: Phrase, words: Sequence[str]) -> int:
        """How often the words hold one of the term's targets."""
        targets = self.targets[term]
        return sum(
            any(tuple(words[at : at + len(t)]) == t for t in targets) for at in range(len(words))
        )
