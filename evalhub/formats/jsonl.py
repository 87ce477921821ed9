"""JSON Lines: EvalHub's own export, or flat objects with the keys that a table's columns have."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from evalhub.formats import limits
from evalhub.formats.files import InputFile
from evalhub.formats.headings import meaning_of
from evalhub.formats.layout import Layout
from evalhub.formats.records import Reading, Row, reference_name

# Numbers are kept as they are spelled: the id 1.10 is not 1.1.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
_LAYOUTS_KEPT = 1000


def objects(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in enumerate(file.lines(limits.LINE_CHARACTERS), 1):
        if not text.strip():
            continue
        try:
            parsed = _decode(text)
        except json.JSONDecodeError as error:
            cause = "JSON Lines has no array around it" if text.lstrip()[0] == "[" else error.msg
            raise file.error(f"it is not one JSON object: {cause}.", line) from error
        except RecursionError as error:
            raise file.error("it is nested too deeply.", line) from error
        if not isinstance(parsed, dict):
            raise file.error("each line must be one JSON object.", line)
        yield line, parsed


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], Layout] = {}
    for line, fields in objects(file):
        record = _Record(file, line, fields)
        for side in ("source", "target"):
            reading.note_language(side, record.take(f"{side}_language", str), file)
        references, translations, humans = (
            record.references(),
            record.translations(),
            record.humans(),
        )
        marked = record.take("documents_marked", bool) is not False
        cells = record.cells()
        if (keys := tuple(cells)) not in layouts:
            layouts = layouts if len(layouts) < _LAYOUTS_KEPT else {}
            layouts[keys] = Layout(
                keys, file, reading, has_target=bool(references or translations)
            ).assign()
        row = layouts[keys].row(list(cells.values()), line)
        row.references |= references
        row.translations |= translations
        row.document, row.humans = row.document * marked, humans
        yield row


@lru_cache(maxsize=16)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {key.strip().lower().replace(" ", "_"): key for key in keys}


class _Record:
    def __init__(self, file: InputFile, line: int, fields: dict[str, Any]) -> None:
        self.file, self.line, self.fields = file, line, fields
        self.spellings = _spellings(tuple(fields))

    def take(self, name: str, kind: type) -> Any:
        """Remove the field, in whatever case it is written, if it is of that kind."""
        key = self.spellings.get(name)
        return self.fields.pop(key) if key and isinstance(self.fields[key], kind) else None

    def references(self) -> dict[str, str]:
        texts, names = self.take("references", list) or [], self.take("reference_names", list)
        names = [self._text("reference_names", name) for name in names or []]
        names += map(reference_name, range(len(names), len(texts)))
        if len(set(names)) < len(names):
            raise self.file.error("two references have the same name.", self.line)
        return {name: self._text("references", x) for name, x in zip(names, texts, strict=False)}

    def translations(self) -> dict[str, str]:
        texts = self.take("translations", dict) or {}
        return {name: self._text(name, text) for name, text in texts.items()}

    def humans(self) -> list[str]:
        return [self._text("humans", name) for name in self.take("humans", list) or []]

    def cells(self) -> dict[str, str]:
        """What is left, with `{"translation": {"de": ..., "en": ...}}` spread out."""
        by_language = self.take("translation", dict) or {}
        fields = {**self.fields, **by_language}
        for name, value in fields.items():
            if meaning_of(name).kind:
                self._text(name, value)
        return {name: value if isinstance(value, str) else "" for name, value in fields.items()}

    def _text(self, name: str, value: object) -> str:
        if value is not None and not isinstance(value, str):
            raise self.file.error(f"{name} must be text.", self.line)
        return value or ""


def write(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        # JSON allows these unescaped, but many readers would break the line at them.
        yield (
            orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)
            .decode()
            .replace("\u2028", "\\u2028")
            .replace("\u2029", "\\u2029")
            .replace("\x85", "\\u0085")
            + "\n"
        )
