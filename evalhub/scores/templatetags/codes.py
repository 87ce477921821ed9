"""Texts with their inline codes, for the console's pages."""

from collections import deque
from collections.abc import Iterator, Sequence

from django import template
from django.utils.html import conditional_escape, format_html, format_html_join
from django.utils.safestring import SafeString

from scoring.comparison.wording import Piece
from scoring.text.codes import Marker, markers_of

register = template.Library()


@register.simple_tag
def coded_text(text: str) -> SafeString:
    return coded_pieces([{"text": text, "changed": False}], markers_of(text))


@register.simple_tag
def coded_pieces(pieces: Sequence[Piece], markers: Sequence[Marker], tag: str = "") -> SafeString:
    """The pieces that changed go inside `tag`."""
    return format_html_join("", "{}", ((part,) for part in _parts(pieces, markers or [], tag)))


def _parts(pieces: Sequence[Piece], markers: Sequence[Marker], tag: str) -> Iterator[str]:
    waiting = deque(markers)
    offset = 0
    for piece in pieces:
        text = piece["text"]
        start = 0
        while waiting and waiting[0]["at"] < offset + len(text):
            marker = waiting.popleft()
            yield _words(text[start : marker["at"] - offset], tag if piece["changed"] else "")
            yield _chip(marker)
            start = marker["at"] - offset
        yield _words(text[start:], tag if piece["changed"] else "")
        offset += len(text)
    yield from map(_chip, waiting)


def _words(text: str, tag: str) -> str:
    return format_html("<{0}>{1}</{0}>", tag, text) if tag and text else conditional_escape(text)


def _chip(marker: Marker) -> str:
    return format_html('<bdi class="code" dir="ltr">{}</bdi>', marker["label"])
