"""TMX translation memories, versions 1.1 to 1.4."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from xml.sax.saxutils import escape, quoteattr

from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import LanguagePicker
from evalhub.formats.records import Reading, Row, reference_name
from evalhub.formats.safe_xml import (
    CHARACTER_CODE,
    Element,
    elements,
    language_of,
    readable_text,
)
from scoring.text.languages import tag_for

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    picker, skipped = LanguagePicker(file, reading), 0
    for element in elements(file, "header", "tu"):
        if element.tag.endswith("header"):
            reading.source = reading.source or tag_for(element.get("srclang", ""))
            continue
        texts, notes = _contents(element)
        sources, targets = picker.pick(texts, element.sourceline)
        if sources:
            yield _row(element, notes, sources[0], targets)
        else:
            skipped += 1
    picker.finish()
    if skipped:
        reading.notice(file, f"units with no {reading.source} text were left out: {skipped:,}.")


def _contents(unit: Element) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Its texts by language, and its properties by type."""
    texts: dict[str, list[str]] = {}
    notes = {}
    for child in unit:
        if (tag := child.tag).endswith("tuv") and len(child):
            texts.setdefault(language_of(child), []).append(readable_text(_segment_of(child)))
        elif tag.endswith("prop"):
            notes[child.get("type")] = child.text or ""
    return texts, notes


def _segment_of(variant: Element) -> Element:
    last = variant[-1]  # where the standard puts it, and far quicker than a search
    return last if last.tag.endswith("seg") else variant.find("{*}seg")


def _row(unit: Element, notes: dict[str, str], source: str, targets: list[str]) -> Row:
    references = {reference_name(index): text for index, text in enumerate(targets)}
    labels = notes.get("x-document", ""), notes.get("x-domain", "")
    return Row(source, references, {}, *labels, unit.get("tuid", ""), unit.sourceline)


def write(rows: Iterable[Row], source: str, target: str) -> Iterator[str]:
    """The source and references. Documents and domains go into properties."""
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="EvalHub" creationtoolversion="{version("evalhub")}" '
        'o-tmf="EvalHub" segtype="sentence" datatype="plaintext" adminlang="en" '
        f'srclang="{source}"/>\n<body>\n'
    )
    for row in rows:
        labels = {"x-document": row.document, "x-domain": row.domain}
        parts = [
            f'<prop type="{kind}">{escape(_label(x))}</prop>' for kind, x in labels.items() if x
        ]
        texts = [(source, row.source), *((target, text) for text in row.references.values())]
        parts += [f'<tuv xml:lang="{tag}"><seg>{_segment(text)}</seg></tuv>' for tag, text in texts]
        key = f" tuid={quoteattr(_label(row.key))}" if row.key else ""
        yield f"<tu{key}>{''.join(parts)}</tu>\n"
    yield "</body>\n</tmx>\n"


def _label(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _segment(text: str) -> str:
    escaped = escape(text, {"\r": "&#13;"})
    return _NOT_XML.sub(lambda bad: f'<ph type="{CHARACTER_CODE}">{ord(bad[0]):X}</ph>', escaped)
