"""Decides which column is what, and makes rows of cells."""

from collections.abc import Sequence
from itertools import zip_longest

from evalhub.formats import limits
from evalhub.formats.files import InputFile
from evalhub.formats.headings import LABELS, Meaning, chosen_columns, meanings, says_reference
from evalhub.formats.multilingual import LanguagePicker
from evalhub.formats.records import (
    UNNAMED_SYSTEM,
    Column,
    Reading,
    Row,
    are_numbers,
    are_words,
    free_reference_name,
)

HOW_TO_CHOOSE = "Choose the columns in the preview, or with --column, such as --column source=1."
_YES = ("yes", "y", "true", "1", "x")
_NO = ("no", "n", "false", "0", "")


class Layout:
    def __init__(
        self, headings: Sequence[str], file: InputFile, reading: Reading, has_target: bool = False
    ) -> None:
        """`has_target` says that rows get target text from somewhere other than these columns."""
        self.headings = headings
        self.file = file
        self.reading = reading
        self.has_target = has_target
        self.single: dict[str, int] = {}
        self.references: dict[str, int] = {}
        self.translations: dict[str, int] = {}
        self.attributes: dict[str, int] = {}
        self.excluded: int | None = None

    def assign(self, found: Sequence[Meaning] | None = None) -> "Layout":
        """From the headings, unless the meanings are given."""
        found = list(found or meanings(self.headings, self.file, self.reading))
        # Said first, so that a preview can show them beside a refusal.
        roles = ["translation" if meaning.kind == "system" else meaning.kind for meaning in found]
        self.reading.columns = list(map(Column, self.headings, roles))
        self._resolve_languages(found)
        has_reference = any(meaning.kind == "reference" for meaning in found)
        for index, meaning in enumerate(found):
            self._add(index, meaning, has_reference)
        versions = {index: name for name, index in self.translations.items()}
        self.reading.columns = [
            Column(heading, self._role(index), versions.get(index, ""))
            for index, heading in enumerate(self.headings)
        ]
        unknown = [
            heading
            for heading, meaning in zip(self.headings, found, strict=True)
            if heading.strip() and not meaning.kind
        ]
        self._check(", ".join(repr(heading[:40]) for heading in unknown))
        return self

    def _resolve_languages(self, found: list[Meaning]) -> None:
        """Make each column that is headed by a language the source, a reference or unused."""
        by_language: dict[str, list[int]] = {}
        for index, meaning in enumerate(found):
            if meaning.kind == "language":
                by_language.setdefault(meaning.language or "", []).append(index)
                found[index] = Meaning("ignore")
            elif meaning.language and meaning.kind != "ignore":
                side = "source" if meaning.kind == "source" else "target"
                self.reading.note_language(side, meaning.language, self.file)  # type: ignore[arg-type]
        if not by_language:
            return
        has_source = any(meaning.kind == "source" for meaning in found)
        sources: list[int] = []
        if has_source and not self.reading.source:
            self.reading.target = self.reading.target or next(iter(by_language))
            targets = by_language.get(self.reading.target, [])
        else:
            picker = LanguagePicker(self.file, self.reading)
            sources, targets = picker.pick(by_language, None)
            picker.finish()
        for index in [] if has_source else sources:
            found[index] = Meaning("source")
        for index in targets:
            found[index] = Meaning("reference")

    def _add(self, index: int, meaning: Meaning, has_reference: bool) -> None:
        kind = meaning.kind
        name = meaning.name
        if kind in (*LABELS, "source"):
            columns = self.single
            name = kind
        elif kind == "reference" or (kind == "translation" and not has_reference):
            columns = self.references
            name = name or free_reference_name(self.references)
        elif kind in ("system", "translation"):
            columns = self.translations
            name = name or self.headings[index].strip() or UNNAMED_SYSTEM
        else:
            self._add_other(index, meaning)
            return
        if columns.setdefault(name, index) != index:
            both = f"columns {columns[name] + 1} and {index + 1}"
            raise self.file.error(f"{both} could each be the {name}. {HOW_TO_CHOOSE}")

    def _add_other(self, index: int, meaning: Meaning) -> None:
        """Only a corpus has attributes and exclusions, so a file of targets gives none."""
        if self.file.holds_targets:
            return
        name = meaning.name or " ".join(self.headings[index].split())[: limits.NAME_CHARACTERS]
        if meaning.kind == "excluded":
            self.excluded = index
        elif meaning.kind == "attribute" or (name and not meaning.kind):
            if not name or name in self.attributes:
                name = f"{name or 'column'} {index + 1}"
            self.attributes[name] = index

    def _role(self, index: int) -> str:
        if index in self.references.values():
            return "reference"
        if index in self.translations.values():
            return "translation"
        if index in self.attributes.values():
            return "attribute"
        if index == self.excluded:
            return "excluded"
        return next((kind for kind, own in self.single.items() if own == index), "")

    def _check(self, unknown: str) -> None:
        has_source = "source" in self.single
        has_target = self.has_target or bool(self.references or self.translations)
        sure = bool(self.file.hints.columns) or not unknown
        if not has_target and (self.file.holds_targets or not has_source or not sure):
            missing = "the translation" if self.file.holds_targets or has_source else "the source"
        elif not has_source and not self.file.holds_targets and not sure:
            missing = "the source"
        else:
            self._tell_of(unknown)
            return
        shown = ", ".join(repr(heading[:40]) for heading in self.headings[:12])
        raise self.file.error(f"none of the columns {shown} is named as {missing}. {HOW_TO_CHOOSE}")

    def _tell_of(self, unknown: str) -> None:
        if not unknown:
            return
        if self.file.holds_output and self._has_only_references():
            raise self.file.error(
                f"its reference is not a system's output. Is that one of {unknown}? Choose its "
                "column in the preview, or with --column translation=COLUMN."
            )
        if self.file.holds_targets:
            self.reading.notice(self.file, f"these columns are not used: {unknown}.")
        else:
            self.reading.notice(
                self.file,
                f"these columns are kept as attributes: {unknown}. If one is a system's output, "
                "say so in the preview, or with --column SYSTEM@VERSION=COLUMN.",
            )

    def _has_only_references(self) -> bool:
        if self.translations or self.has_target or self.file.hints.columns:
            return False
        return all(says_reference(self.headings[index]) for index in self.references.values())

    def check_numbers(self, rows: Sequence[Sequence[str]]) -> None:
        """From its first rows. A column of scores or labels may be headed `prediction`."""
        columns = list(zip_longest(*rows, fillvalue=""))
        source = self.single.get("source", len(columns))
        if source >= len(columns) or not are_words(columns[source]):
            return
        for index in [*self.references.values(), *self.translations.values()]:
            if index < len(columns) and are_numbers(columns[index]):
                raise self.file.error(
                    f"column {index + 1} holds numbers, which are not translations. {HOW_TO_CHOOSE}"
                )

    def check_choices(self) -> None:
        if len(chosen_columns(self.headings, self.file)) < len(self.file.hints.columns):
            shown = ", ".join(repr(heading[:40]) for heading in self.headings[:12])
            raise self.file.error(f"each chosen column must be a different one of {shown}.")

    @property
    def only_text(self) -> bool:
        """Whether nothing but its position says where a row belongs."""
        return not self.single

    def row(self, cells: Sequence[str], line: int) -> Row:
        single = {kind: cells[index] for kind, index in self.single.items()}
        row = Row(
            single.get("source", ""),
            {name: cells[index] for name, index in self.references.items()},
            {name: cells[index] for name, index in self.translations.items()},
            single.get("document", "").strip(),
            single.get("domain", "").strip(),
            single.get("id", "").strip(),
            line,
        )
        if self.attributes:
            values = {name: cells[index].strip() for name, index in self.attributes.items()}
            row.attributes = {name: value for name, value in values.items() if value}
        if self.excluded is not None:
            row.excluded = self._is_yes(cells[self.excluded], line)
        return row

    def _is_yes(self, cell: str, line: int) -> bool:
        if (answer := cell.strip().lower()) not in (*_YES, *_NO):
            raise self.file.error(f"excluded must be yes, no or empty, not {cell[:40]!r}.", line)
        return answer in _YES
