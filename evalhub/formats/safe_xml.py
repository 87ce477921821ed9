"""XML read element by element, in bounded memory, with no entity expanded and nothing fetched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from lxml import etree

from evalhub.formats import limits
from evalhub.formats.files import InputFile

Element = Any  # lxml's types do not tell elements from comments
XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_XML_LANG = f"{XML_NAMESPACE}lang".encode()  # lxml would encode it for every look-up
_REFERENCE = re.compile("&(?!#|(amp|lt|gt|quot|apos);)")
_VERBATIM_ENDS = {"<![CDATA[": "]]>", "<!--": "-->"}
_LONGEST_TAG = 2000


def elements(file: InputFile, *names: str, skipping: Sequence[str] = ()) -> Iterator[Element]:
    """Each complete element of those names, in any namespace unless the name has one. It is freed
    once it has been used. The content of the elements in `skipping` may be of any size."""
    chunks = _emptied(file.chunks(), skipping) if skipping else file.chunks()
    parser = etree.XMLPullParser(
        tag=[name if name.startswith("{") else f"{{*}}{name}" for name in names],
        encoding="utf-8",  # the text is decoded already, whatever its declaration says
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    held = 0
    may_refer = False
    has_begun = False
    try:
        for text in chunks:
            text = text if has_begun else text.lstrip()
            has_begun = has_begun or bool(text)
            held += len(text)
            _check_text(file, text, held)
            may_refer = may_refer or bool(_REFERENCE.search(text))
            parser.feed(text.encode())
            if finished := [element for _, element in parser.read_events()]:
                yield from (
                    map(partial(_without_entities, file), finished) if may_refer else finished
                )
                last = finished[-1]
                finished = []  # lxml frees fastest what is not in use
                held = 0
                _free(last)
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? ((use|try) XML_PARSE_HUGE.*|line \d+, column \d+)$", "", error.msg)
        raise file.error(f"it is not well-formed XML: {cause}.", error.lineno) from error


def _emptied(chunks: Iterable[str], names: Sequence[str]) -> Iterator[str]:
    """The text without the content of those elements, which the parser would hold whole."""
    start_tag = rf"((?:\w+:)?(?:{'|'.join(names)}))(?:\s[^<>]*)?(?<!/)>"
    opening = re.compile(rf"<(?:!\[CDATA\[|!--|{start_tag})")
    closing: re.Pattern[str] | None = None
    rest = ""
    is_skipped = False
    for chunk in chunks:
        text = rest + chunk
        at = 0
        kept = []
        while True:
            if not closing and (found := opening.search(text, at)):
                end = found.end()
                kept.append(text[at:end])
                is_skipped = bool(found[1])
                closing = re.compile(
                    rf"</{found[1]}\s*>" if is_skipped else _VERBATIM_ENDS[found[0]]
                )
            elif closing and (found := closing.search(text, at)):
                end = found.start()
                kept.append(_line_breaks(text[at:end]) if is_skipped else text[at:end])
                closing = None
                is_skipped = False
            else:
                break
            at = end
        end = max(at, len(text) - _LONGEST_TAG)  # the chunk may end in the middle of a tag
        kept.append(_line_breaks(text[at:end]) if is_skipped else text[at:end])
        rest = text[end:]
        yield "".join(kept)
    yield rest


def _line_breaks(text: str) -> str:
    """A comment of as many lines, which the parser counts and does not keep."""
    return "<!--" + "\n" * text.count("\n") + "-->"


def _check_text(file: InputFile, text: str, held: int) -> None:
    if "<!ENTITY" in text:
        raise file.error("it declares entities, which are not expanded. Save it without them.")
    if held > limits.XML_UNIT_CHARACTERS:
        raise file.error(f"one unit passes the limit of {limits.XML_UNIT_CHARACTERS:,} characters.")


def _without_entities(file: InputFile, element: Element) -> Element:
    for entity in element.iter(etree.Entity):
        raise file.error(f"the entity {entity.text} is not defined.", element.sourceline)
    return element


def _free(element: Element) -> None:
    """With all that comes before it."""
    element.clear()
    for parent in element.iterancestors():
        del parent[: parent.index(element)]
        element = parent


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def language_of(element: Element) -> str:
    return element.get(_XML_LANG) or element.get("lang") or ""
