"""NIST SGML. It is often not well formed, so only the tags that matter are looked for."""

import html
import re
from collections.abc import Iterable, Iterator

from evalhub.formats.files import InputFile
from evalhub.formats.records import UNNAMED_SYSTEM, Reading, Row

_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w{1,30})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
# A bare ampersand is text, and so is "&copy" in an address.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    return merged(file, parts(file, reading))


def parts(file: InputFile, reading: Reading) -> Iterator[Row]:
    """A row for each `seg`, with the one text that it holds."""
    kind = "tstset" if file.holds_targets else "srcset"
    place = 0
    collection: dict[str, str] = {}
    document: dict[str, str] = {}
    for name, attributes, text, line in _tags(file):
        if name == "seg":
            place += 1
            labels = document.get("docid", ""), document.get("genre", "")
            row = Row("", {}, {}, *labels, attributes.get("id", str(place)), line)
            yield _filled(row, kind, document | collection, text)
        elif name == "doc":
            document = attributes
            place = 0
        else:
            kind = name
            collection = attributes
            reading.note_language("source", _language(attributes, "srclang"), file)
            reading.note_language("target", _language(attributes, "trglang"), file)


def _tags(file: InputFile) -> Iterator[tuple[str, dict[str, str], str, int]]:
    """Each opening tag with its attributes, the text up to the next known tag, and its line."""
    content = file.whole_text()
    line = 1
    counted = 0
    for tag in _TAG.finditer(content):
        if tag[1]:
            continue
        line = line + content.count("\n", counted, tag.start())
        counted = tag.start()
        if not (following := _TAG.search(content, tag.end())):
            raise file.error(f"it ends inside a {tag[2]}, so it has been cut short.", line)
        text = "" if tag[0].endswith("/>") else content[tag.end() : following.start()]
        if not following[1]:  # never closed, so the layout around it has come along
            text = re.sub(r"</?(p|h1|hl)>", "", text, flags=re.IGNORECASE)
        pairs = [
            (name.lower(), "".join(values)) for name, *values in _ATTRIBUTE.findall(tag[3] or "")
        ]
        # WMT's own files repeat sysid; the first is the right one.
        yield tag[2].lower(), {name: _plain(value) for name, value in reversed(pairs)}, text, line


def _language(attributes: dict[str, str], name: str) -> str | None:
    """WMT writes "any" for none, which is also the code of a real language."""
    return None if attributes.get(name, "").lower() == "any" else attributes.get(name)


def _plain(text: str) -> str:
    unwrapped = " ".join(filter(None, (line.strip(" \t") for line in text.split("\n"))))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), unwrapped)


def _filled(row: Row, kind: str, about: dict[str, str], text: str) -> Row:
    if kind == "srcset":
        row.source = _plain(text)
    elif kind == "refset":
        row.references[about.get("refid") or about.get("sysid") or "A"] = _plain(text)
    else:
        row.translations[about.get("sysid") or UNNAMED_SYSTEM] = _plain(text)
    return row


def merged(file: InputFile, rows: Iterable[Row]) -> Iterator[Row]:
    """Join the rows of each segment: SGML repeats a document for every translation of it."""
    segments: dict[tuple[str, str], Row] = {}
    for row in rows:
        whole = segments.setdefault((row.document, row.key), row)
        if whole is row:
            continue
        repeated = (
            row.references.keys() & whole.references or row.translations.keys() & whole.translations
        )
        if repeated or (row.source and whole.source):
            raise file.error(f"segment {row.key} of {row.document!r} appears twice.", row.line)
        whole.source = whole.source or row.source
        whole.domain = whole.domain or row.domain
        whole.references |= row.references
        whole.translations |= row.translations
    yield from segments.values()
