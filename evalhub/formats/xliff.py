"""XLIFF 1.2, a segment for each `trans-unit`, and 2.x, one for each `segment`."""

from collections.abc import Iterator

from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from evalhub.formats.safe_xml import XML_NAMESPACE, Element, elements, local_name, readable_text


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    for unit in elements(file, "trans-unit", "unit"):
        outer: Element = {local_name(ancestor): ancestor for ancestor in unit.iterancestors()}
        about = {**outer.get("xliff", unit).attrib, **outer.get("file", unit).attrib}
        reading.note_language("source", about.get("source-language") or about.get("srcLang"), file)
        reading.note_language("target", about.get("target-language") or about.get("trgLang"), file)
        document, name = about.get("original") or about.get("id", ""), unit.get("id", "")
        segments = [unit] if local_name(unit) == "trans-unit" else unit.findall("{*}segment")
        for number, segment in enumerate(segments, 1):
            key = name if len(segments) == 1 else f"{name}/{segment.get('id') or number}"
            source, target = (_text(segment.find(f"{{*}}{side}")) for side in ("source", "target"))
            yield Row(
                source, {"A": target} if target else {}, {}, document, "", key, segment.sourceline
            )


def _text(element: Element | None) -> str:
    """Line breaks are the file's layout, unless it says to preserve space."""
    text = readable_text(element)
    if element is None or "\n" not in text:
        return text
    settings = (node.get(f"{XML_NAMESPACE}space") for node in (element, *element.iterancestors()))
    if next(filter(None, settings), None) == "preserve":
        return text
    return " ".join(filter(None, (line.strip(" \t") for line in text.split("\n"))))
