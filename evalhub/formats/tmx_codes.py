"""The content of a TMX `seg`: text with its codes, read and written."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from evalhub.formats import inline
from evalhub.formats.inline import CHARACTER_CODE, Tag
from evalhub.formats.safe_xml import Element
from scoring.text.codes import Code, codes_of

_FOREIGN = "x-code:"
"""Begins the type of a code from another format. Its name follows, and it holds its markup."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TMX_MARKUP = re.compile(r'<(bpt|ept|ph|it|ut|hi)( (i|x|type|pos|assoc)="[^"]*")*/?>|</hi>')


def text_of(segment: Element | None) -> str:
    if segment is None:
        return ""
    return inline.joined(inline.pieces_of(segment, partial(_tag, {})))


def _tag(opened: dict[str | None, tuple[str, bool]], code: Element) -> Tag:
    """`x` is the same in every language, and `i` links the ends of a pair within one."""
    kind = inline.kind_of(code)
    link = code.get("i")
    own_type = code.get("type", "")
    is_foreign = own_type.startswith(_FOREIGN)
    if kind == "close" and link in opened:
        name, is_foreign = opened[link]
    elif is_foreign:
        name = own_type.removeprefix(_FOREIGN)
    else:
        name = inline.short_name(code.get("x") or link or inline.name_by_content(code))
    if kind == "open" and link:
        opened[link] = name, is_foreign
    native = inline.native_code(code)
    if is_foreign:
        return Tag(kind, name, native)
    return Tag(kind, name, inline.markup_of(code), inline.separator_of([own_type], [native]))


def written(texts: Sequence[str]) -> list[str]:
    """The content of a `seg` for each text of one unit."""
    names = dict.fromkeys(code.name for text in texts for code in codes_of(text))
    if not names:
        return [_escaped(text) for text in texts]
    as_they_are = [_with_markup(text, (code.markup for code in codes_of(text))) for text in texts]
    if all(map(_reads_back, as_they_are, texts)):
        return as_they_are
    numbers = {name: number for number, name in enumerate(names, 1)}
    return [_with_markup(text, _wrapped(codes_of(text), numbers)) for text in texts]


def _with_markup(text: str, markups: Iterable[str]) -> str:
    parts = []
    start = 0
    for code, markup in zip(codes_of(text), markups, strict=True):
        parts += [_escaped(text[start : code.at]), markup]
        start = code.at
    return "".join([*parts, _escaped(text[start:])])


def _reads_back(content: str, text: str) -> bool:
    """Whether the text's codes are TMX's own."""
    if not all(_TMX_MARKUP.match(code.markup) for code in codes_of(text)):
        return False
    try:
        again = text_of(etree.fromstring(f"<seg>{content}</seg>"))
    except etree.XMLSyntaxError:
        return False
    return again == text and codes_of(again) == codes_of(text)


def _wrapped(codes: Sequence[Code], numbers: dict[str, int]) -> list[str]:
    """TMX elements that hold the codes' markup. An end with no partner is an `it`."""
    links = _pair_numbers(codes)
    elements = []
    for index, code in enumerate(codes):
        about = f'x="{numbers[code.name]}" type={quoted(_FOREIGN + code.name)}'
        if code.kind == "alone":
            name = "ph"
        elif index not in links:
            name = "it"
            about = f'pos="{"begin" if code.kind == "open" else "end"}" {about}'
        elif code.kind == "open":
            name = "bpt"
            about = f'i="{links[index]}" {about}'
        else:
            name = "ept"
            about = f'i="{links[index]}"'
        elements.append(f"<{name} {about}>{label(code.markup)}</{name}>")
    return elements


def _pair_numbers(codes: Sequence[Code]) -> dict[int, int]:
    """By the index of each end of a pair, a number that only that pair has."""
    waiting: dict[str, list[int]] = {}
    links = {}
    for index, code in enumerate(codes):
        if code.kind == "open":
            waiting.setdefault(code.name, []).append(index)
        elif code.kind == "close" and waiting.get(code.name):
            start = waiting[code.name].pop()
            links[start] = links[index] = start + 1
    return links


def _escaped(text: str) -> str:
    escaped = escape(text, {"\r": "&#13;"})
    return _NOT_XML.sub(lambda bad: f'<ph type="{CHARACTER_CODE}">{ord(bad[0]):X}</ph>', escaped)


def label(text: str) -> str:
    """For an element that cannot hold a placeholder."""
    return escape(_NOT_XML.sub("\ufffd", text), {"\r": "&#13;"})


def quoted(text: str) -> str:
    return quoteattr(_NOT_XML.sub("\ufffd", text))
