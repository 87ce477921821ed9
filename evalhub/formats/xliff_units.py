"""The segments of an XLIFF unit, and what the unit says about them."""

from collections.abc import Iterator
from typing import NamedTuple

from evalhub.formats.safe_xml import Element
from evalhub.formats.xliff_codes import Natives
from evalhub.formats.xliff_states import MEMOQ, PHRASE, TRADOS, Attributes, State, state_of

_SIZE_RESTRICTION = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}sizeRestriction"
_MEMOQ_LIMIT = f"{MEMOQ}maxlengthchars"
_PHRASE_LOCKED = f"{PHRASE}locked"
_MEMOQ_LOCKED = f"{MEMOQ}locked"
_TRADOS_SEGMENTS = f"{TRADOS}seg-defs"
_PHRASE_MARKS = (f"{PHRASE}tunit-metadata", f"{PHRASE}tunit-target-metadata")
INHERITED = ("translate", "maxwidth", "size-unit")
"""The attributes that a unit takes from its groups and its file."""


class Segment(NamedTuple):
    key: str
    """The unit's id. Where it has several segments, a slash and the segment's `mid`, `id` or
    number follow."""
    source: Element | None
    target: Element | None
    about: Attributes
    """The attributes of its `segment`, or of Trados's `sdl:seg`."""
    line: int | None


class Unit:
    """Only its own children count, so the suggestions in `alt-trans` and `matches` never do."""

    def __init__(self, element: Element, namespace: str, inherited: Attributes) -> None:
        self.element = element
        self.namespace = namespace
        self.about = dict(element.items())
        if inherited:
            self.about = {**inherited, **self.about}
        self.parts: dict[str, list[Element]] = {}
        for child in element[:]:  # quicker than an iterator
            self.parts.setdefault(child.tag.removeprefix(namespace), []).append(child)

    def _first(self, name: str) -> Element | None:
        return self.parts[name][0] if name in self.parts else None

    def segments(self) -> list[Segment]:
        name = self.about.get("id", "")
        if "segment" in self.parts:
            found = list(self._of_version_2())
        elif "seg-source" in self.parts:
            found = self._marked()
        else:
            found = []
        if len(found) > 1:
            return [segment._replace(key=f"{name}/{segment.key}") for segment in found]
        if found:
            return [found[0]._replace(key=name)]
        source = self._first("source")
        target = self._first("target")
        return [Segment(name, source, target, {}, self.element.sourceline)]

    def _of_version_2(self) -> Iterator[Segment]:
        """A target translates the source beside it, wherever its `order` puts it in the unit."""
        for number, segment in enumerate(self.parts["segment"], 1):
            sides = {child.tag.removeprefix(self.namespace): child for child in segment}
            about = dict(segment.items())
            key = about.get("id") or str(number)
            yield Segment(key, sides.get("source"), sides.get("target"), about, segment.sourceline)

    def _marked(self) -> list[Segment]:
        """Nothing, if the target translates several segments as one."""
        whole = self._first("target")
        sources = self._marks(self._first("seg-source"))
        targets = self._marks(whole)
        if whole is not None and not targets:
            if len(sources) == 1:
                targets = dict.fromkeys(sources, whole)
            elif _words(whole) and _words(whole) != _words(self._first("seg-source")):
                return []
        details = {
            seg.get("id"): dict(seg.items())
            for definitions in self.parts.get(_TRADOS_SEGMENTS, ())
            for seg in definitions
        }
        # Trados calls the halves of a split segment "3 a" and "3 b", and escapes that in `mid`.
        return [
            Segment(
                mid,
                mark,
                targets.get(mid),
                details.get(mid.replace("_x0020_", " ")) or details.get(mid, {}),
                mark.sourceline,
            )
            for mid, mark in sources.items()
        ]

    def _marks(self, side: Element | None) -> dict[str, Element]:
        marks = () if side is None else side.iter("{*}mrk")
        segments = [mark for mark in marks if mark.get("mtype") == "seg"]
        by_id = {mark.get("mid"): mark for mark in segments}
        if None in by_id or len(by_id) < len(segments):
            return {str(number): mark for number, mark in enumerate(segments, 1)}
        return by_id

    def state(self, segment: Segment) -> State:
        """Of a segment that has a target. In 1.2 that may be only a `mrk` of the unit's own."""
        target: Element = self.parts["target"][0] if "target" in self.parts else segment.target
        return state_of(self.about, segment.about, dict(target.items()))

    def natives(self) -> Natives:
        """From XLIFF 2's `originalData`, or from Phrase's marks."""
        found: dict[str, str] = {}
        for holder in self.parts.get("originalData", ()):
            found |= {data.get("id"): "".join(data.itertext()) for data in holder}
        for name in _PHRASE_MARKS:
            for holder in self.parts.get(name, ()):
                found |= {mark.get("id"): mark.findtext(f"{PHRASE}content", "") for mark in holder}
        return found

    def attributes(self, segment: Segment) -> dict[str, str]:
        about = self.about
        found = {}
        if name := about.get("resname") or about.get("name"):
            found["resname"] = name
        if limit := about.get("maxwidth"):
            found |= {"maxwidth": limit, "size-unit": about.get("size-unit", "pixel")}
        elif (limit := about.get(_MEMOQ_LIMIT, "")).isdecimal() and limit != "0":
            found |= {"maxwidth": limit, "size-unit": "char"}
        elif limit := about.get(_SIZE_RESTRICTION):
            found["sizeRestriction"] = limit
        if ("note" in self.parts or "notes" in self.parts) and (notes := self._notes()):
            found["note"] = notes
        lock = segment.about.get("locked") or about.get(_PHRASE_LOCKED) or about.get(_MEMOQ_LOCKED)
        if lock in ("true", "locked"):
            found["locked"] = "true"
        return found

    def _notes(self) -> str:
        notes = [*self.parts.get("note", ())]
        notes += [note for holder in self.parts.get("notes", ()) for note in holder]
        texts = (note.text or "" for note in notes if note.get("category") != "location")
        return "\n".join(filter(None, map(str.strip, texts)))


def _words(element: Element) -> list[str]:
    return "".join(element.itertext()).split()
