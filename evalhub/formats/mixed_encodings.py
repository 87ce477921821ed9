"""Finds UTF-8 in a file that passes for a code page, which would garble its accents."""

import codecs
import re

_NOT_UTF_8 = "\ufffd"
# Read in a code page, these have a capital inside a word, or a sign after it: "trÃ¨s", "Ã©tat".
_WESTERN_UTF_8 = re.compile("[a-z][\u00c0-\u017f]|[éáäöü][a-z]| à |[\u2013-\u2026€]")
# Here the same bytes are ordinary characters, which can follow a Latin word without a space.
_UNSPACED = {"cp874", "cp932", "cp949", "cp950", "big5", "big5hkscs", "gb18030", "euc_kr"}
_UNSPACED |= {"shift_jis", "shift_jis_2004", "euc_jp", "euc_jis_2004"}
_TOO_MANY_FOR_CHANCE = 10


def lines_before_mixture(data: bytes, encoding: str) -> int | None:
    """If some of the data is UTF-8, how many lines come before the first that is not."""
    text = data.decode(errors="replace")
    stray = text.count(_NOT_UTF_8)
    valid = len(text) - len(text.encode("ascii", "ignore")) - stray
    if not valid:
        return None
    lines = (line for line in text.split("\n") if _NOT_UTF_8 not in line and not line.isascii())
    if valid > 3 * stray + 2 or any(_is_meant_as_utf_8(line, encoding) for line in lines):
        return text.count("\n", 0, max(text.find(_NOT_UTF_8), 0))
    return None


def _is_meant_as_utf_8(line: str, encoding: str) -> bool:
    """A short line in a code page can be valid UTF-8 by chance."""
    if sum(not character.isascii() for character in set(line)) >= _TOO_MANY_FOR_CHANCE:
        return True
    return codecs.lookup(encoding).name not in _UNSPACED and bool(_WESTERN_UTF_8.search(line))
