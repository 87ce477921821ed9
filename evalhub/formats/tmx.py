"""TMX translation memories, versions 1.1 to 1.4."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.metadata import version

from evalhub.formats import tmx_codes
from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import LanguagePicker, fits
from evalhub.formats.records import Reading, Row, reference_name
from evalhub.formats.safe_xml import Element, elements, language_of
from evalhub.formats.tmx_codes import label, quoted
from scoring.text.languages import tag_for

_DOCUMENT = "x-document"
_DOMAIN = "x-domain"
_EXCLUDED = "x-excluded"
_EXACT_NAME = "x-attribute:"
"""Begins the type of a property whose name would otherwise be changed or passed over."""
_AROUND_NAME = re.compile(
    r"^(x-|Att::|Txt::)|:((Single|Multiple)(String|Picklist)|Integer|DateTime)$"
)
# What Trados, memoQ, Phrase and OmegaT keep to find a unit again, and who last touched it.
_TOOLS_OWN = re.compile(
    r"(structure)?context.*|origin|originalformat|confirmationlevel|lastusedby|quality|tuid"
    r"|corrected|aligned|reviewed|(created|modified)_(at|by)|prev|next|path|id",
    re.IGNORECASE,
)


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    reading.carries_codes.add(file.name)
    picker = LanguagePicker(file, reading)
    source_given = bool(reading.source)
    usual_source = ""
    skipped = 0
    reversed_units = 0
    for element in elements(file, "header", "tu"):
        if element.tag.endswith("header"):
            usual_source = "" if source_given else element.get("srclang", "")
            continue
        about = dict(element.items())
        own_source = tag_for(about.get("srclang") or usual_source)  # None for *all*
        is_assumed = not (reading.source or own_source)
        reading.source = reading.source or own_source
        row = Row("", {}, {}, "", "", about.get("tuid", ""), element.sourceline)
        sources, targets = picker.pick(_texts(element, row), row.line)
        if is_assumed and reading.source:
            reading.notice(file, f"it names no source language. Its first is {reading.source}.")
        if not sources:
            skipped += 1
            continue
        if own_source and own_source != reading.source and fits(own_source, reading.target):
            reversed_units += 1
        row.source = sources[0]
        for index, text in enumerate(targets):
            row.references[reference_name(index)] = text
        yield row
    picker.finish()
    if skipped:
        reading.notice(file, f"units with no {reading.source} text were left out: {skipped:,}.")
    if reversed_units:
        turned = f"units translated from {reading.target} are read the other way round"
        reading.notice(file, f"{turned}, from {reading.source}: {reversed_units:,}.")


def _texts(unit: Element, row: Row) -> dict[str, list[str]]:
    """By language. What else the unit says goes into the row."""
    texts: dict[str, list[str]] = {}
    for child in unit[:]:  # quicker than an iterator
        if (tag := child.tag).endswith("tuv") and len(child):
            texts.setdefault(language_of(child), []).append(_text(child))
        elif tag.endswith("prop"):
            _describe(row, child.get(b"type", ""), child.text or "")
        elif tag.endswith("note"):
            _describe(row, "note", child.text or "")
    return texts


def _text(variant: Element) -> str:
    last = variant[-1]  # where the standard puts it, and far quicker than a search
    if last.tag == "seg" and not len(last):
        return last.text or ""
    return tmx_codes.text_of(variant.find("{*}seg"))


def _describe(row: Row, kind: str, value: str) -> None:
    if kind == _DOCUMENT:
        row.document = value
    elif kind == _DOMAIN:
        row.domain = value
    elif kind == _EXCLUDED:
        row.excluded = value == "true"
    elif (name := _attribute_name(kind)) and value.strip():
        earlier = row.attributes.get(name)
        row.attributes = {**row.attributes, name: f"{earlier}; {value}" if earlier else value}


@lru_cache(maxsize=1024)
def _attribute_name(kind: str) -> str:
    """`Client` for Trados's `x-Client:SingleString`. Empty for a property that is no attribute."""
    if kind.startswith(_EXACT_NAME):
        return kind.removeprefix(_EXACT_NAME)
    name = _AROUND_NAME.sub("", kind)
    is_reserved = kind in (_DOCUMENT, _DOMAIN, _EXCLUDED) or _TOOLS_OWN.fullmatch(name)
    return "" if is_reserved else name


def write(rows: Iterable[Row], source: str, target: str) -> Iterator[str]:
    """The source and references with their codes. All else goes into properties."""
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="EvalHub" creationtoolversion="{version("evalhub")}" '
        'o-tmf="EvalHub" segtype="sentence" datatype="plaintext" adminlang="en" '
        f'srclang="{source}"/>\n<body>\n'
    )
    for row in rows:
        parts = [
            f"<prop type={quoted(kind)}>{label(x)}</prop>" for kind, x in _properties(row) if x
        ]
        for index, text in enumerate(tmx_codes.written([row.source, *row.references.values()])):
            parts.append(f'<tuv xml:lang="{target if index else source}"><seg>{text}</seg></tuv>')
        key = f" tuid={quoted(row.key)}" if row.key else ""
        yield f"<tu{key}>{''.join(parts)}</tu>\n"
    yield "</body>\n</tmx>\n"


def _properties(row: Row) -> Iterator[tuple[str, str]]:
    yield _DOCUMENT, row.document
    yield _DOMAIN, row.domain
    if row.excluded:
        yield _EXCLUDED, "true"
    for name, value in row.attributes.items():
        is_plain = _attribute_name(f"x-{name}") == name
        yield f"x-{name}" if is_plain else f"{_EXACT_NAME}{name}", value
