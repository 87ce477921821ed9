"""XLIFF 1.2 and 2.x, as the standard has them and as translation tools write them."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evalhub.formats.files import InputFile
from evalhub.formats.inline import short_name
from evalhub.formats.records import UNNAMED_SYSTEM, Reading, Row
from evalhub.formats.safe_xml import Element, elements, local_name
from evalhub.formats.xliff_codes import named_as_in_source, text_of
from evalhub.formats.xliff_states import PHRASE, TRADOS, Attributes, State
from evalhub.formats.xliff_units import INHERITED, Unit
from scoring.text.codes import codes_of
from scoring.text.languages import same_language

_TAG_DEFINITION = f"{TRADOS}tag"
_EMBEDDED = ("internal-file", "skeleton", "in-ctx-preview-skel")
_NOTICES = {
    "untranslatable": 'units marked translate="no" were left out',
    "textless": "segments with no text in their source were left out",
    "copy": "targets that are unconfirmed copies of their source are not taken as references",
    "rejected": "rejected targets are not taken as references",
    "unreviewed": "targets that await review, such as machine output, are not taken as references",
    "output": "targets that await review, such as machine output, are taken as translations by "
    f"{UNNAMED_SYSTEM}, not as references",
    "draft": "targets that a person wrote but did not confirm are taken as references",
}


class _Place(NamedTuple):
    """What all units of one `file` or `group` share."""

    document: str
    namespace: str
    is_phrase: bool
    inherited: Attributes


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    reading.carries_codes.add(file.name)
    return _Reader(file, reading).rows()


class _Reader:
    def __init__(self, file: InputFile, reading: Reading) -> None:
        self.file = file
        self.reading = reading
        self.counts = Counter[str]()
        self.trados_tags: dict[str, str] = {}
        self.places: dict[Element, _Place] = {}
        """Of the elements around the latest unit."""

    def rows(self) -> Iterator[Row]:
        found = elements(self.file, "trans-unit", "unit", _TAG_DEFINITION, skipping=_EMBEDDED)
        for element in found:
            if element.tag == _TAG_DEFINITION:
                native = sys.intern(element.findtext("*", ""))  # most are said many times
                self.trados_tags[short_name(element.get("id", ""))] = native
            else:
                parent = element.getparent()
                yield from self._rows_of(element, self.places.get(parent) or self._enter(element))
        for kind, notice in _NOTICES.items():
            if self.counts[kind]:
                self.reading.notice(self.file, f"{notice}: {self.counts[kind]:,}.")

    def _enter(self, unit: Element) -> _Place:
        place = _Place("", "", False, {})
        places = {}
        for outer in reversed(list(unit.iterancestors())):
            places[outer] = place = self.places.get(outer) or self._place_in(outer, place)
        self.places = places
        return place

    def _place_in(self, element: Element, outer: _Place) -> _Place:
        about = dict(element.items())
        name = local_name(element)
        inherited = {**outer.inherited, **{key: about[key] for key in INHERITED if key in about}}
        namespace = element.tag.removesuffix(name)
        if name not in ("xliff", "file"):
            return _Place(outer.document, namespace, outer.is_phrase, inherited)
        note_language = self.reading.note_language
        note_language("source", about.get("source-language") or about.get("srcLang"), self.file)
        note_language("target", about.get("target-language") or about.get("trgLang"), self.file)
        document = about.get("original") or about.get("id", "")
        return _Place(document, namespace, PHRASE.strip("{}") in element.nsmap.values(), inherited)

    def _rows_of(self, element: Element, place: _Place) -> Iterator[Row]:
        unit = Unit(element, place.namespace, place.inherited)
        if unit.about.get("translate") == "no":
            self.counts["untranslatable"] += 1
            return
        natives = self.trados_tags or unit.natives()
        for segment in unit.segments():
            source = text_of(segment.source, natives, place.is_phrase)
            target = text_of(segment.target, natives, place.is_phrase)
            # A file of translations may give ids and leave the sources empty.
            if not source.strip() and (codes_of(source) or not target.strip()):
                self.counts["textless"] += 1
                continue
            row = Row(source, {}, {}, place.document, "", segment.key, segment.line)
            row.attributes = unit.attributes(segment)
            if self.trados_tags and codes_of(target):
                target = named_as_in_source(target, source, natives)
            if self.file.holds_output:
                if target or codes_of(target):
                    row.translations[UNNAMED_SYSTEM] = target
            elif target and not target.isspace():
                self._put(row, target, unit.state(segment))
            yield row

    def _put(self, row: Row, target: str, state: State) -> None:
        if self._is_copy(row.source, target, state):
            self.counts["copy"] += 1
        elif state is State.REJECTED:
            self.counts["rejected"] += 1
        elif state not in (State.PRETRANSLATED, State.NEEDS_WORK):
            row.references["A"] = target
            if state is State.DRAFT:
                self.counts["draft"] += 1
        elif self.file.holds_targets:
            self.counts["unreviewed"] += 1
        else:
            row.translations[UNNAMED_SYSTEM] = target
            self.counts["output"] += 1

    def _is_copy(self, source: str, target: str, state: State) -> bool:
        if target.strip() != source.strip() or state in (State.CONFIRMED, State.PRETRANSLATED):
            return False
        # From en-US to en-GB, most text rightly stays as it is.
        one = self.reading.source
        other = self.reading.target
        is_adaptation = one and other and same_language(one, other)
        return state is State.NEEDS_WORK or not is_adaptation
