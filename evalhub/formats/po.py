"""Gettext catalogues. A message's context is its id, and a plural is a second segment."""

import gettext
import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.records import UNNAMED_SYSTEM, Reading, Row


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    catalogue = _parsed(file)
    header = catalogue.parseheader()
    reading.note_language("source", header.get("X-Source-Language"), file)
    reading.note_language("target", header.get("Language", "").partition("@")[0], file)
    reading.source = reading.source or "en"  # gettext's convention
    plural_forms = cache(
        lambda: _plural_forms(file, header.get("Plural-Forms", ""), reading.target)
    )
    fuzzy = 0
    for unit in catalogue.units:
        if unit.isheader() or unit.isobsolete() or not unit.source:
            continue
        sources = _forms(unit.source)
        targets = _forms(unit.target)
        # Machine output is usually marked fuzzy, but a fuzzy entry is nobody's reference.
        if any(targets) and unit.isfuzzy() and not file.holds_output:
            fuzzy += 1
            targets = []
        if len(sources) > 1 and any(targets):
            targets = _singular_and_plural(file, targets, plural_forms())
        for source, target in zip_longest(sources, targets[: len(sources)]):
            row = Row(source, key=unit.getcontext())
            if target and file.holds_output:
                row.translations[UNNAMED_SYSTEM] = target
            elif target:
                row.references["A"] = target
            yield row
    if fuzzy:
        reading.notice(file, f"fuzzy translations are not taken as references: {fuzzy:,}.")


def _singular_and_plural(file: InputFile, forms: list[str], places: list[int] | None) -> list[str]:
    if places is None:
        if len(forms) > 2:
            raise file.error(
                f"a message has {len(forms)} forms, but no Plural-Forms explains them."
            )
        return [forms[0], forms[-1]]
    return [forms[place] if place < len(forms) else "" for place in places]


def _plural_forms(file: InputFile, header: str, language: str | None) -> list[int] | None:
    """Which forms gettext shows for one thing and for three. Two would give Arabic's dual."""
    from translate.lang.factory import getlanguage

    stated = re.search(r"\bplural\s*=\s*([^;]+)", header)
    if stated and stated[1].strip() != "EXPRESSION":  # as a template has it
        rule = stated[1]
    elif language and (usual := getlanguage(language)).nplurals:
        rule = usual.pluralequation
    else:
        return None
    try:
        form_for = gettext.c2py(rule.strip())
        return [max(form_for(count), 0) for count in (1, 3)]
    except (ValueError, ArithmeticError) as error:
        raise file.error(f"its Plural-Forms cannot be read: {error}.") from error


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
