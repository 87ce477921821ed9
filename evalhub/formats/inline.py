"""The content of a TMX, XLIFF or TBX element, as the text that a reader sees and its codes."""

import html
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from lxml import etree

from evalhub.formats.safe_xml import Element, local_name
from scoring.text.codes import Code, with_codes

Kind = Literal["open", "close", "alone"]
CHARACTER_CODE = "x-codepoint"
"""The type of the TMX placeholder for a character that XML cannot hold."""
_HOLDS_CODE = {"bpt", "ept", "ph", "it", "ut", "x", "bx", "ex", "sc", "ec"}
_HOLDS_TEXT = {"g", "pc", "hi"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["bpt", "bx", "sc", "open", "begin", *_HOLDS_TEXT], "open"),
    **dict.fromkeys(["ept", "ex", "ec", "close", "end"], "close"),
}
_DELETED = {"x-sdl-deleted", "x-sdl-feedback-deleted"}
_LONGEST_NAME = 24
_NAMESPACE = re.compile(r' xmlns(?::[\w.-]+)?="[^"]*"')
_GAP_TYPE = re.compile(r"(xlf:|x-)?(lb|pb|cb|br|tab|p|li|(line|soft)-?break)", re.IGNORECASE)
_GAP_CODE = re.compile(
    r"""</?(\w+:)?(br|cr|lb|tab|(line|soft|page|column)-?break|p|div|li|hr|td|th|h[1-6])[\s/>]
    | <mq:(ch|rxt)\s[^<>]*?\bval="(\s|\\[nrt])+"
    | \\(line|par|tab)\b
    | \A(\s|\\[nrt])+\Z""",
    re.IGNORECASE | re.VERBOSE,
)


class Tag(NamedTuple):
    """A code whose place is not yet known."""

    kind: Kind
    name: str
    markup: str
    is_gap: bool = False
    """Whether it keeps words apart, as a line break or a tab does."""


Piece = str | Tag


def pieces_of(element: Element, tag_of: Callable[[Element], Tag]) -> Iterator[Piece]:
    """With tracked changes accepted. An annotation gives only its text."""
    yield element.text or ""
    waiting = list(reversed(element))  # a stack, since XML can nest deeper than Python's calls
    while waiting:
        node = waiting.pop()
        if isinstance(node, str | Tag):
            yield node
            continue
        waiting.append(node.tail or "")
        name = local_name(node)
        if name == "cp" or node.get("type") == CHARACTER_CODE:
            yield _character(node.get("hex") or node.text or "")
        elif name in _HOLDS_CODE:
            yield tag_of(node)
        elif not _is_deleted(node):
            if name in _HOLDS_TEXT:
                yield (opening := tag_of(node))
                qualified = f"{node.prefix}:{name}" if node.prefix else name
                waiting.append(Tag("close", opening.name, f"</{qualified}>", opening.is_gap))
            yield node.text or ""
            waiting.extend(reversed(node))


def _character(number: str) -> str:
    is_code_point = re.fullmatch(r"0*(10[0-9A-Fa-f]{4}|[0-9A-Fa-f]{1,5})", number)
    return chr(int(number, 16)) if is_code_point else "\ufffd"


def _is_deleted(mark: Element) -> bool:
    """By a tracked change in Trados or memoQ."""
    return mark.get("mtype") in _DELETED or mark.get("{MQXliff}tctype") == "del"


def joined(pieces: Iterable[Piece]) -> str:
    """A gap between two words becomes a space, after the codes that stand there."""
    texts: list[str] = []
    codes = []
    length = 0
    in_gap = False
    for piece in pieces:
        if isinstance(piece, Tag):
            codes.append(Code(length, piece.kind, piece.name, piece.markup))
            in_gap = in_gap or piece.is_gap
        elif piece:
            if in_gap and texts and not (texts[-1][-1].isspace() or piece[0].isspace()):
                piece = f" {piece}"
            texts.append(piece)
            length += len(piece)
            in_gap = False
    return with_codes("".join(texts), codes)


def kind_of(code: Element) -> Kind:
    return _KINDS.get(code.get("pos") or local_name(code), "alone")


def native_code(code: Element) -> str:
    """What it stands for in the original document, such as `<br/>`, if the element holds that."""
    return "" if local_name(code) in _HOLDS_TEXT else "".join(code.itertext())


def markup_of(code: Element) -> str:
    """The whole element or, of one that holds text, the start tag."""
    whole = etree.tostring(code, encoding="unicode", with_tail=False)
    start, _, rest = whole.partition(">")
    start = _NAMESPACE.sub("", start)
    if local_name(code) in _HOLDS_TEXT:
        return f"{start.removesuffix('/')}>"
    return f"{start}>{rest}"


def is_gap(types: Iterable[str | None], natives: Iterable[str | None]) -> bool:
    """Whether a code of one of those types, or that stands for one of those, is white space."""
    return any(map(_GAP_TYPE.fullmatch, filter(None, types))) or any(
        _GAP_CODE.search(html.unescape(native)) for native in natives if native
    )


def short_name(name: str) -> str:
    """Fit to show, and still different for different names."""
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:8]}~{zlib.crc32(name.encode()) & 0xFFFF:04x}"


def name_by_content(code: Element) -> str:
    """For a code that has no id: `br` for `<br/>`."""
    words = re.findall(r"[\w%{}$@]+", native_code(code))
    return "-".join(words) or code.get("type") or local_name(code)
