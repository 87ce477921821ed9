"""Faults in one translation that an average hides."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from scoring.checks.untranslated import is_untranslated

FAULTS = {
    "empty": "Empty",
    "untranslated": "Left untranslated",
    "repetition": "Repeats itself",
    "numbers": "Changed numbers",
    "markup": "Broken placeholders or tags",
    "codes": "Broken inline codes",
}
_NUMBER = re.compile(r"\d+(?:[.,:]\d+|[ \u00a0\u202f']\d{3}(?!\d))*")
_MARKUP = re.compile(
    r"</?[A-Za-z][\w:-]*|\{\{? ?[\w.]{0,40} ?\}\}?|%(?:\d+\$|\(\w+\))?[sdif@](?![a-z])|#[A-Z_]+#"
)
_LOOP = 4  # the same one to four words this often in a row


def faults_of(source: str, references: Sequence[str], output: str, words: list[str]) -> list[str]:
    """What the source or a reference has too is no fault. `words` are the output's."""
    guides = [text for text in (source, *references) if text.strip()]
    if not output.strip():
        return ["empty"] if guides else []
    found = {
        "untranslated": is_untranslated(output, source, references),
        "repetition": _loops(words) and not any(_loops(text.lower().split()) for text in guides),
        "numbers": bool(guides) and all(_numbers(text) - _numbers(output) for text in guides),
        "markup": bool(guides) and all(_markup(text) != _markup(output) for text in guides),
    }
    return [name for name, present in found.items() if present]


def _numbers(text: str) -> set[str]:
    """Digits alone, since languages group and point them differently."""
    return {
        "".join(str(unicodedata.digit(c, "")) for c in number).lstrip("0")
        for number in _NUMBER.findall(text)
    }


def _markup(text: str) -> list[str]:
    return sorted(_MARKUP.findall(text))


def _loops(words: list[str]) -> bool:
    if len(words) - len(set(words)) < _LOOP - 1:
        return False
    frequent = {
        word for word, count in Counter(words).items() if count >= _LOOP and not word.isdigit()
    }
    starts = (at for at, word in enumerate(words) if word in frequent)
    return any(
        words[at : at + n] * _LOOP == words[at : at + n * _LOOP]
        for at in starts
        for n in range(1, 5)
    )
