"""Gettext catalogues. A message's context is its id, and a plural is a second segment."""

import re
from collections.abc import Iterator
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    catalogue = _parsed(file)
    header = catalogue.parseheader()
    reading.note_language("source", header.get("X-Source-Language"), file)
    reading.note_language("target", header.get("Language", "").partition("@")[0], file)
    reading.source = reading.source or "en"  # gettext's convention
    for unit in catalogue.units:
        if unit.isheader() or unit.isobsolete() or not unit.source:
            continue
        sources, targets = _forms(unit.source), _forms(unit.target)
        # Machine output is usually marked fuzzy, but a fuzzy entry is nobody's reference.
        if unit.isfuzzy() and not file.holds_targets:
            reading.notice(file, "fuzzy translations are not taken as references.")
            targets = []
        for index, source in enumerate(sources):
            target = targets[min(index, len(targets) - 1)] if targets else ""
            yield Row(source, {"A": target} if target else {}, key=unit.getcontext())


def _parsed(file: InputFile) -> Any:
    from translate.storage.pypo import pofile

    # The parser takes bytes, and decodes them as the header says.
    text = re.sub(r'(?m)^("Content-Type:.*charset=)[\w-]+', r"\1UTF-8", file.whole_text(), count=1)
    try:
        return pofile.parsestring(text.encode())
    except ValueError as error:
        raise file.error(f"it is not a valid PO file. {str(error)[:200]}") from error


def _forms(text: Any) -> list[str]:
    return [str(form) for form in getattr(text, "strings", [text or ""])]
