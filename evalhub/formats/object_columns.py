"""An object's values as a table's columns, with dotted names for those that are nested."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from evalhub.formats import limits
from evalhub.formats.exported_fields import folded, names_of_references
from evalhub.formats.files import InputFile
from evalhub.formats.headings import Meaning, chosen_columns, common_language, meaning_of, meanings
from evalhub.formats.json_values import NESTED, Fields, is_text, leaves
from evalhub.formats.layout import Layout
from evalhub.formats.records import Column, Reading

_IGNORED = Meaning("ignore")
_TARGETS = ("reference", "translation", "system")
_COLLECTIONS = {"references", "refs", "translations", "translation", "tgt_text"}
"""The fields that hold several texts."""
_VALUES_OFFERED = 100
"""Of any other nested field, which may be a tool's token ids or scores."""
_MOST_NESTED_ATTRIBUTES = 20
_WMT_REFERENCE = re.compile(r"ref(?:[A-Z0-9]\w*)?")


class ObjectColumns:
    """Objects may differ in their fields. What holds for the whole file is taken from a sample."""

    def __init__(
        self,
        file: InputFile,
        reading: Reading,
        sample: Sequence[Fields],
        known: Mapping[str, Meaning],
    ) -> None:
        """`known` has the meanings that the tool which wrote the file gives to its columns."""
        self.file = file
        self.reading = reading
        self.known = known
        named = [*known, *(choice.partition("=")[2] for choice in file.hints.columns)]
        self.whole_fields = _COLLECTIONS | set(map(_root, named))
        self.choices: dict[str, str] = {}
        """The roles that the user gives, by column."""
        sampled = [self.values(fields) for fields in sample]
        self.numeric = _numeric_columns(sampled)
        self.choices = dict(self._chosen(sampled))

    def values(self, fields: Fields) -> Fields:
        """By column: the plain fields, the nested ones, and chosen ones that this object lacks."""
        values = fields.copy()
        for key, value in fields.items():
            if type(value) is str or not isinstance(value, NESTED):  # the first test is quicker
                continue
            del values[key]
            if value and folded(key) in self.whole_fields:
                values.update(leaves(key, value))
            elif value:
                values.update(islice(leaves(key, value), _VALUES_OFFERED))
        for name in self.choices:
            values.setdefault(name)
        return values

    def _chosen(self, sampled: list[Fields]) -> Iterator[tuple[str, str]]:
        """A number counts the columns of the first object, which a preview shows."""
        names = list(dict.fromkeys(name for values in sampled for name in values))
        for choice in self.file.hints.columns:
            role, _, column = (part.strip() for part in choice.partition("="))
            chooser = _with_choices(self.file, [choice])
            found = chosen_columns(names, chooser) or chosen_columns(_headings(names), chooser)
            if found:
                yield names[min(found)], role
            elif _root(column) in map(_root, names):
                shown = ", ".join(repr(name[:40]) for name in names[:20])
                raise self.file.error(f"it has no column {column!r}. Choose from: {shown}.")
            else:  # a command's choices go to each of its files
                cause = f"its first objects have no field {column!r}, so that choice is not used."
                self.reading.notice(self.file, cause)

    def layout(self, fields: Fields, reference_names: tuple[str, ...], line: int) -> Layout:
        """For every object that has the same columns as this one."""
        names = list(self.values(fields))
        if len(names) > limits.COLUMNS:
            raise self.file.error(f"it passes the limit of {limits.COLUMNS:,} columns.", line)
        # Said first, so that a preview can show them beside a refusal.
        self.reading.columns = [Column(name, "") for name in names]
        given: dict[str, Meaning] = {}
        for key, value in fields.items():
            if isinstance(value, NESTED):
                given.update(self._nested(key, value, reference_names, line))
        numbered = [f"{role}={names.index(name) + 1}" for name, role in self.choices.items()]
        file = _with_choices(self.file, numbered)
        found = self._meanings(names, given | dict(self.known), file)
        # An empty collection says that there are no such texts, and not that they are unnamed.
        has_target = any(folded(key) in _COLLECTIONS and not fields[key] for key in fields)
        return Layout(names, file, self.reading, has_target).assign(found)

    def _meanings(
        self, names: list[str], given: dict[str, Meaning], file: InputFile
    ) -> list[Meaning]:
        headings = [
            "" if name in given and name not in self.choices else heading
            for name, heading in zip(names, _headings(names), strict=True)
        ]
        found = dict(zip(names, meanings(headings, file, self.reading), strict=True))
        replaced = {found[name].kind for name in self.choices}
        if not self.file.holds_output:
            replaced.discard("system")  # a corpus can come with many
        for name, meaning in found.items():
            usual = given.get(name, meaning)
            if name not in self.choices:
                found[name] = _IGNORED if usual.kind in replaced else usual
            elif usual.kind == meaning.kind and "@" not in self.choices[name]:
                found[name] = usual  # it keeps its name
        self._leave_out_numbers(found)
        return list(found.values())

    def _leave_out_numbers(self, found: dict[str, Meaning]) -> None:
        outputs = [name for name, x in found.items() if x.kind in ("system", "translation")]
        if self.file.holds_output and outputs and self.numeric.issuperset(outputs):
            # Or else the reference would be taken for the output.
            raise self.file.error(f"{outputs[0]} holds numbers, and so is no translation.")
        for name, meaning in found.items():
            is_target = meaning.kind in (*_TARGETS, "language")
            if is_target and name in self.numeric and name not in self.choices:
                self.reading.notice(self.file, f"{name} holds numbers, and so is no translation.")
                found[name] = Meaning()

    def _nested(
        self, key: str, value: Any, reference_names: tuple[str, ...], line: int
    ) -> dict[str, Meaning]:
        """The meanings of the field's columns, except those that their headings give."""
        names = [name for name, _ in leaves(key, value)]
        ignored = dict.fromkeys(names, _IGNORED)
        if not names or _root(key) in map(_root, self.known):
            return ignored
        if (texts := self._collection(key, value, reference_names, line)) is not None:
            return texts
        if any(_root(name) == _root(key) for name in self.choices):
            return ignored
        kind = meaning_of(key).kind
        role = "translation" if kind == "system" or folded(key) == "translations" else kind
        is_replaced = role in map(str.lower, self.choices.values())
        if role in ("source", "reference", "translation") and not is_replaced:
            how = f"Choose a part of it, such as --column {role}={names[0]}."
            raise self.file.error(f"{key} must be text. {how}", line)
        if _is_flat(value) and isinstance(value, dict) and len(names) <= _MOST_NESTED_ATTRIBUTES:
            return dict.fromkeys(names, Meaning())
        self.reading.notice(self.file, f"the nested field {key[:40]!r} is not used.")
        return ignored

    def _collection(
        self, key: str, value: Any, reference_names: tuple[str, ...], line: int
    ) -> dict[str, Meaning] | None:
        kind = folded(key)
        if kind in ("references", "refs") and isinstance(value, list) and _is_flat(value):
            names = names_of_references(reference_names, len(value))
            if len(set(names)) < len(names):
                raise self.file.error("two references have the same name.", line)
            return {f"{key}.{at}": Meaning("reference", name) for at, name in enumerate(names)}
        if kind not in _COLLECTIONS or not isinstance(value, dict):
            return None
        if kind == "refs" and any(isinstance(x, dict) and "ref" in x for x in value.values()):
            others = {name: _IGNORED for name, _ in leaves(key, value)}
            return others | {f"{key}.{name}.ref": Meaning("reference", name) for name in value}
        if not _is_flat(value):
            return None
        if kind == "translation":
            if not (self.reading.source or self.choices) and common_language(next(iter(value))):
                cause = "its first language is taken as the source. If it is not, give the pair."
                self.reading.notice(self.file, cause)
            return {}  # its keys are headings
        return {f"{key}.{name}": Meaning(_kind_in(kind, name), name) for name in value}


def _kind_in(collection: str, name: str) -> str:
    if collection == "tgt_text":
        return "reference" if _WMT_REFERENCE.fullmatch(name) else "system"
    return "system" if collection == "translations" else "reference"


def _is_flat(nested: Any) -> bool:
    values = nested.values() if isinstance(nested, dict) else nested
    return not any(isinstance(value, NESTED) for value in values)


def _root(name: str) -> str:
    return folded(name.partition(".")[0])


def _headings(names: list[str]) -> list[str]:
    """Hugging Face's `translation.de` is a column headed `de`."""
    return [re.sub(r"(?i)^translation\.(?=.)", "", name) for name in names]


def _numeric_columns(sampled: list[Fields]) -> set[str]:
    filled = {name for values in sampled for name, x in values.items() if x is not None}
    return filled - {name for values in sampled for name, x in values.items() if is_text(x)}


def _with_choices(file: InputFile, choices: list[str]) -> InputFile:
    chooser = copy.copy(file)
    chooser.hints = replace(file.hints, columns=choices)
    return chooser
