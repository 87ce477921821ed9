"""The text and codes of an XLIFF source or target, with those that tools write as text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from evalhub.formats import inline
from evalhub.formats.inline import Kind, Piece, Tag
from evalhub.formats.safe_xml import XML_NAMESPACE, Element
from scoring.text.codes import codes_of, with_codes

Natives = Mapping[str, str]
"""By id, what codes stand for, where the file says so outside the text."""

_ANGULAR_PAIR = re.compile(r"(START|CLOSE)_([A-Z0-9_-]+?)(?:_\d+)?")
_PHRASE_CODE = re.compile(r"(\{(?:[1-9]\d*|[biu_^]+)>|<(?:[1-9]\d*|[biu_^]+)\}|\{(?:[1-9]\d*|j)\})")
_ICU_START = "{VAR_"
_ICU_MESSAGE = re.compile(r"\{VAR_\w+,\s*(plural|selectordinal|select),\s*(?:offset:\d+\s*)?|[{}]")
_ICU_CASE = re.compile(r"\s*(?:([^\s{}]+)\s*\{|\})")
_SPACING = re.compile(r"[ \t\n]+")


def text_of(element: Element | None, natives: Natives, is_phrase: bool) -> str:
    if element is None:
        return ""
    text = element.text or ""
    if not (len(element) or "{" in text or "}" in text or "\n" in text):
        return text
    pieces = list(inline.pieces_of(element, partial(_tag, natives, {})))
    plain = "".join(piece for piece in pieces if isinstance(piece, str))
    if "\n" in plain and not _preserves_space(element):
        pieces = _without_layout(pieces)
    if is_phrase:
        pieces = list(_with_phrase_codes(pieces, natives))
    if _ICU_START in plain:
        pieces = _with_icu_codes(pieces)
    return inline.joined(pieces)


def _tag(natives: Natives, opened: dict[str, str], code: Element) -> Tag:
    """`opened` has the name of each pair that has begun, by what links its ends."""
    about = dict(code.items())
    kind = inline.kind_of(code)
    own_id = about.get("id", "")
    link = about.get("startRef") or about.get("rid") or own_id
    name = opened.get(link, link) if kind == "close" else own_id or link
    if kind == "open":
        opened[link] = name
    elif kind == "alone" and (angular := _ANGULAR_PAIR.fullmatch(name)):
        kind = "open" if angular[1] == "START" else "close"
        name = angular[2]
    elif about.get("xid", "").startswith("lockTU"):
        name = "locked"  # Trados numbers a piece of locked text anew in the target
    equivalent = about.get("equiv-text") or about.get("equiv") or ""
    defined = natives.get(about.get("dataRef") or about.get("dataRefStart") or own_id)
    if equivalent.startswith("LINE_BREAK") or name.startswith("LINE_BREAK"):
        separator = " "
    else:
        separator = inline.separator_of(
            map(about.get, ("ctype", "type", "subType")),
            (inline.native_code(code), equivalent, about.get("disp"), defined),
        )
    name = inline.short_name(name or inline.name_by_content(code))
    return Tag(kind, name, inline.markup_of(code), separator)


def named_as_in_source(target: str, source: str, natives: Natives) -> str:
    """Trados gives a tag that came from a memory a new id, with the definition of the source's."""
    in_source = dict.fromkeys(code.name for code in codes_of(source))
    in_target = dict.fromkeys(code.name for code in codes_of(target))
    unused: dict[str | None, list[str]] = {}
    for name in reversed(in_source):
        if name not in in_target and name in natives:
            unused.setdefault(natives[name], []).append(name)
    renamed = {}
    for name in in_target:
        if name not in in_source and (alike := unused.get(natives.get(name))):
            renamed[name] = alike.pop()
    codes = (code._replace(name=renamed.get(code.name, code.name)) for code in codes_of(target))
    return with_codes(target, codes) if renamed else target


def _preserves_space(element: Element) -> bool:
    settings = (node.get(f"{XML_NAMESPACE}space") for node in (element, *element.iterancestors()))
    return next(filter(None, settings), None) == "preserve"


def _without_layout(pieces: list[Piece]) -> list[Piece]:
    """Line breaks and indentation as single spaces, with none at either end."""
    result: list[Piece] = []
    last_text = None
    after_space = True
    for piece in pieces:
        if isinstance(piece, str):
            piece = _SPACING.sub(" ", piece)
            if not (piece := piece.lstrip(" ") if after_space else piece):
                continue
            last_text = len(result)
            after_space = piece.endswith(" ")
        result.append(piece)
    if last_text is not None:
        result[last_text] = str(result[last_text]).rstrip(" ")
    return result


def _with_phrase_codes(pieces: Iterable[Piece], natives: Natives) -> Iterator[Piece]:
    """`{1>` opens, `<1}` closes, `{2}` stands alone, and `{j}` is where segments were joined."""
    for piece in pieces:
        if isinstance(piece, Tag):
            yield piece
            continue
        for index, part in enumerate(_PHRASE_CODE.split(piece)):
            yield _phrase_tag(part, natives) if index % 2 else part


def _phrase_tag(markup: str, natives: Natives) -> Tag:
    kinds: dict[str, Kind] = {"{>": "open", "<}": "close", "{}": "alone"}
    name = inline.short_name(markup[1:-1])
    separator = " " if name == "j" else inline.separator_of((), [natives.get(name)])
    return Tag(kinds[markup[0] + markup[-1]], name, markup, separator)


def _with_icu_codes(pieces: list[Piece]) -> list[Piece]:
    """Angular's `{VAR_PLURAL, plural, =1 {a file} other {files}}`: the message and each of its
    cases become a pair of codes. One whose braces do not pair up stays text."""
    result: list[Piece] = []
    opened: list[str] = []  # a message, one of its cases, a message inside that, and so on
    for piece in pieces:
        if isinstance(piece, Tag):
            result.append(piece)
            continue
        at = 0
        while found := (_ICU_CASE.match if len(opened) % 2 else _ICU_MESSAGE.search)(piece, at):
            result.append(piece[at : found.start()])
            at = found.end()
            if found[1]:
                opened.append(inline.short_name(found[1]))
                result.append(Tag("open", opened[-1], found[0], separator=" "))
            elif opened and found[0].endswith("}"):
                result.append(Tag("close", opened.pop(), found[0], separator=" "))
            else:
                return pieces
        result.append(piece[at:])
    return pieces if opened else result
