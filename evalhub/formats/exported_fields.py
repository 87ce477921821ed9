"""The fields of EvalHub's own JSON Lines that are about the texts, and are not columns."""

from functools import lru_cache
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.json_values import NESTED, Fields, Number, as_cell, is_text
from evalhub.formats.records import Reading, Row, is_storable, reference_name
from scoring.text.codes import Code, with_codes

_KINDS = {
    "source_language": str,
    "target_language": str,
    "reference_names": list,
    "humans": list,
    "documents_marked": bool,
    "attributes": dict,
    "excluded": bool,
    "codes": dict,
    "with_codes": list,
}
_CODE_KINDS = ("open", "close", "alone")


@lru_cache(maxsize=1024)
def folded(key: str) -> str:
    return key.strip().lower().replace(" ", "_")


@lru_cache(maxsize=16)
def _own_keys(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(key, folded(key)) for key in keys if folded(key) in _KINDS]


def take_exported(fields: Fields) -> Fields:
    """Removes them, in whatever case they are written, if they are of the right kind."""
    taken = {}
    for key, name in _own_keys(tuple(fields)):
        if isinstance(fields[key], _KINDS[name]):
            taken[name] = fields.pop(key)
        elif fields[key] is None:
            del fields[key]
    return taken


class ExportedFields:
    """Takes them from one object after another, and gives them to its row."""

    def __init__(self, file: InputFile, reading: Reading) -> None:
        self.file = file
        self.reading = reading
        self.line = 0
        self.taken: Fields = {}
        self.reference_names: tuple[str, ...] = ()
        self.humans: tuple[str, ...] = ()

    def take(self, fields: Fields, line: int) -> None:
        taken = take_exported(fields)
        self.line = line
        if taken != self.taken:  # most lines repeat those of the line before
            self.taken = taken
            self._note()
        if "codes" in taken:
            self._add_codes(fields, taken["codes"])

    def complete(self, row: Row) -> None:
        row.humans = self.humans
        if self.taken.get("documents_marked") is False:
            row.document = ""
        if self.taken.get("excluded"):
            row.excluded = True
        if attributes := self.taken.get("attributes"):
            texts = {name: self._text(name, value) for name, value in attributes.items()}
            row.attributes = {**row.attributes, **texts}

    def _note(self) -> None:
        file = self.file
        reading = self.reading
        reading.note_language("source", self.taken.get("source_language"), file)
        reading.note_language("target", self.taken.get("target_language"), file)
        self.reference_names = self._texts("reference_names")
        self.humans = self._texts("humans")
        if "with_codes" in self.taken:
            reading.carries_codes |= {f"{file.name}/{name}" for name in self._texts("with_codes")}
        elif "codes" in self.taken:
            reading.carries_codes.add(file.name)

    def _texts(self, name: str) -> tuple[str, ...]:
        return tuple(self._text(name, value) for value in self.taken.get(name, ()))

    def _text(self, name: str, value: object) -> str:
        if isinstance(value, NESTED):
            raise self.file.error(f"{name} must be text.", self.line)
        return as_cell(value)

    def _add_codes(self, fields: Fields, codes: Fields) -> None:
        for name, listed in codes.items():
            if name not in ("references", "translations"):
                self._add_to(fields, name, listed)
            elif not isinstance(listed, dict | None):
                raise self.file.error(f"the codes of its {name} must be by name.", self.line)
            else:
                self._add_to_each(fields.get(name) or {}, listed or {})

    def _add_to_each(self, texts: Any, codes: Fields) -> None:
        if isinstance(texts, list):
            names = names_of_references(self.reference_names, len(texts))
            by_name = dict(zip(names, texts, strict=False))
            self._add_to_each(by_name, codes)
            texts[: len(by_name)] = by_name.values()
            return
        for name, listed in codes.items():
            self._add_to(texts, name, listed)

    def _add_to(self, texts: Any, name: str, listed: Any) -> None:
        if not listed:
            return
        if not (isinstance(texts, dict) and is_text(texts.get(name))):
            raise self.file.error(f"it has codes for {name!r}, but no such text.", self.line)
        if not (isinstance(listed, list) and all(map(_is_code, listed))):
            cause = (
                f"each code of {name!r} must have a whole number at, a kind that is one of "
                f"{', '.join(_CODE_KINDS)}, and a name and markup that text can hold."
            )
            raise self.file.error(cause, self.line)
        codes = [Code(int(x["at"]), x["kind"], x["name"], x.get("markup", "")) for x in listed]
        offsets = [code.at for code in codes]
        if offsets != sorted(offsets) or offsets[-1] > len(texts[name]):
            cause = f"the codes of {name!r} must be in order, and within its text."
            raise self.file.error(cause, self.line)
        texts[name] = with_codes(texts[name], codes)


def _is_code(code: Any) -> bool:
    if not isinstance(code, dict):
        return False
    at = code.get("at")
    texts = (code.get("name"), code.get("markup", ""))
    is_offset = isinstance(at, Number) and at.isdecimal() and len(at) < 10
    are_storable = all(is_text(text) and is_storable(str(text)) for text in texts)
    return is_offset and code.get("kind") in _CODE_KINDS and are_storable


def names_of_references(given: tuple[str, ...], count: int) -> list[str]:
    return [*given, *map(reference_name, range(len(given), count))]
