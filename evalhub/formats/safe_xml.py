"""XML read element by element, in bounded memory, with no entity expanded and nothing fetched."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from lxml import etree

from evalhub.formats import limits
from evalhub.formats.files import InputFile

Element = Any  # lxml's types do not tell elements from comments
XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_XML_LANG = f"{XML_NAMESPACE}lang"
_REFERENCE = re.compile("&(?!#|(amp|lt|gt|quot|apos);)")
_CODES = {"bpt", "ept", "ph", "it", "ut", "x", "bx", "ex", "sc", "ec", "sm", "em"}
CHARACTER_CODE = "x-codepoint"
"""The type of the TMX placeholder for a character that XML cannot hold."""


def elements(file: InputFile, *names: str) -> Iterator[Element]:
    """Each complete element of those names, in any namespace. It is freed once it has been used."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",  # the text is decoded already, whatever its declaration says
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    held, may_refer = 0, False
    try:
        for number, text in enumerate(file.chunks()):
            held += len(text)
            _check_text(file, text, held)
            may_refer = may_refer or bool(_REFERENCE.search(text))
            parser.feed((text if number else text.lstrip()).encode())
            if finished := [element for _, element in parser.read_events()]:
                yield from (
                    map(partial(_without_entities, file), finished) if may_refer else finished
                )
                last, finished, held = finished[-1], [], 0  # lxml frees fastest what is not in use
                _free(last)
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? ((use|try) XML_PARSE_HUGE.*|line \d+, column \d+)$", "", error.msg)
        raise file.error(f"it is not well-formed XML: {cause}.", error.lineno) from error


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
    for finished in (element, *element.iterancestors()):
        while finished.getprevious() is not None:
            del finished.getparent()[0]


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def language_of(element: Element) -> str:
    return str(element.get(_XML_LANG) or element.get("lang") or "")


def readable_text(element: Element | None) -> str:
    """What a reader sees: the text inside formatting is kept, and the codes themselves are not."""
    if element is None:
        return ""
    if not len(element):
        return str(element.text or "")
    parts = [element.text or ""]
    waiting = list(reversed(element))  # a stack, since XML can nest deeper than Python's calls
    while waiting:
        next_one = waiting.pop()
        if isinstance(next_one, str):
            parts.append(next_one)
            continue
        waiting.append(next_one.tail or "")
        if (stand_in := _stand_in(next_one)) is None:
            parts.append(next_one.text or "")
            waiting.extend(reversed(next_one))
        else:
            parts.append(stand_in)
    return "".join(parts)


def _stand_in(element: Element) -> str | None:
    """What is read in place of a code. None for formatting, whose own text is read."""
    name, kinds = local_name(element), (element.get(a) for a in ("type", "ctype", "subType"))
    if name == "cp" or element.get("type") == CHARACTER_CODE:
        code = element.get("hex") or element.text or ""
        return (
            chr(int(code, 16))
            if re.fullmatch(r"0*(10[0-9A-Fa-f]{4}|[0-9A-Fa-f]{1,5})", code)
            else "\ufffd"
        )
    if name not in _CODES:
        return None
    breaks_line = not {"lb", "xlf:lb"}.isdisjoint(kinds)
    return str(element.get("equiv-text") or element.get("equiv") or " " * breaks_line)
