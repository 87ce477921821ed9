"""WMT's XML: documents that hold a source, references and system outputs."""

from collections.abc import Iterator

from evalhub.formats.files import InputFile
from evalhub.formats.records import UNNAMED_SYSTEM, Reading, Row
from evalhub.formats.safe_xml import Element, elements


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    for number, document in enumerate(elements(file, "doc"), 1):
        yield from _document_rows(file, reading, document, document.get("id") or str(number))


def _document_rows(file: InputFile, reading: Reading, document: Element, name: str) -> list[Row]:
    rows: dict[str, Row] = {}
    has_source = document.find("src") is not None
    for part in sorted(document.iterchildren("src", "ref", "hyp"), key=lambda p: p.tag != "src"):
        language = part.get("lang") or part.get("language")
        reading.note_language("source" if part.tag == "src" else "target", language, file)
        for key, segment in _segments(file, part).items():
            if key not in rows:
                if has_source and part.tag != "src":
                    raise file.error(f"segment {key} is not in the source.", segment.sourceline)
                domain = document.get("domain", "")
                rows[key] = Row(document=name, domain=domain, key=key, line=segment.sourceline)
            _put(file, rows[key], part, "".join(segment.itertext()))
    return list(rows.values())


def _segments(file: InputFile, part: Element) -> dict[str, Element]:
    segments: dict[str, Element] = {}
    for number, segment in enumerate(part.iter("seg"), 1):
        key = segment.get("id") or str(number)
        if segments.setdefault(key, segment) is not segment:
            raise file.error(f"the segment id {key} is used twice.", segment.sourceline)
    return segments


def _put(file: InputFile, row: Row, part: Element, text: str) -> None:
    if part.tag == "src":
        row.source = text
        return
    texts = row.references if part.tag == "ref" else row.translations
    name = (
        (part.get("translator") or "A")
        if part.tag == "ref"
        else (part.get("system") or UNNAMED_SYSTEM)
    )
    if name in texts:
        raise file.error(f"this document has two texts from {name}.", part.sourceline)
    texts[name] = text
