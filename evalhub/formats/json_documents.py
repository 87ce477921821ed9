"""The objects in JSON that is not one a line: an array, an object that holds one, or a series."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalhub.formats import limits
from evalhub.formats.files import InputFile
from evalhub.formats.headings import LABELS, meaning_of
from evalhub.formats.json_values import DECODER, Fields, Objects

_SPACE = re.compile(r"\s*")


def objects(file: InputFile) -> Objects:
    for line, value in _records(file):
        if type(value) is str or value is None:  # an array of plain texts
            yield line, {"text": value}
        elif isinstance(value, dict):
            yield line, value
        else:
            raise file.error("each item of the array must be an object or a text.", line)


def _records(file: InputFile) -> Iterator[tuple[int, Any]]:
    scanner = _Scanner(file)
    wanted = "" if scanner.peek() == "[" else _array_of_records(file)
    if wanted is None:
        while scanner.peek():
            yield scanner.value()
        return
    for name, in_array, line, value in scanner.walk():
        if in_array and name == wanted:
            yield line, value
    if scanner.peek():
        raise scanner.invalid("more follows the end of its array")


def _array_of_records(file: InputFile) -> str | None:
    """The dotted name of the array that the file's one object holds, unless that is a record."""
    scanner = _Scanner(file)
    own_texts = False
    arrays: dict[str, bool] = {}
    for name, in_array, _, value in scanner.walk():
        if not in_array:
            own_texts = own_texts or _names_a_text(name.partition(".")[0])
        elif isinstance(value, dict) and name not in arrays and len(arrays) < limits.COLUMNS:
            arrays[name] = _has_texts(value)
    with_texts = [name for name, has_texts in arrays.items() if has_texts]
    if scanner.peek() or not arrays or (own_texts and not with_texts):
        return None
    if file.hints.sheet in arrays:
        return file.hints.sheet
    choices = with_texts or list(arrays)
    if len(choices) > 1 or file.hints.sheet:
        raise file.error(f"choose one of its arrays with --sheet: {', '.join(choices[:12])}.")
    return choices[0]


def _has_texts(fields: Fields) -> bool:
    return any(map(_names_a_text, fields))


def _names_a_text(name: str) -> bool:
    return meaning_of(name).kind not in ("", "text", *LABELS)


class _Scanner:
    """Decodes one value at a time, and holds little more of the file than that."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.chunks = file.chunks()
        self.text = ""
        self.at = 0
        self.line = 1

    def walk(self, name: str = "") -> Iterator[tuple[str, bool, int, Any]]:
        """The next value's parts: a dotted name, whether that is an array, a line and a value."""
        if self.peek() == "[":
            for _ in self._members("]"):
                yield name, True, *self.value()
        elif self.peek() == "{" and name.count(".") < 10:
            for _ in self._members("}"):
                _, key = self.value()
                self._expect(":")
                yield from self.walk(f"{name}.{key}" if name else str(key))
        else:
            yield name, False, *self.value()

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self._advance(_SPACE.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def value(self) -> tuple[int, Any]:
        self.peek()
        line = self.line
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                self._read_more_or_refuse(error)
                continue
            except RecursionError as error:
                raise self.file.error("it is nested too deeply.", line) from error
            # A number near the end of what was read may go on.
            if end + len("e-") < len(self.text) or not self._read_more():
                self._advance(end)
                return line, value

    def invalid(self, cause: str) -> Exception:
        return self.file.error(f"it is not valid JSON: {cause}.", self.line)

    def _members(self, closing: str) -> Iterator[None]:
        """Stops before each member, for the caller to read it."""
        self._advance(self.at + 1)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._advance(self.at + 1)

    def _expect(self, character: str) -> None:
        if not self.peek():
            raise self.invalid("it is cut short")
        if self.peek() != character:
            raise self.invalid(f"{character!r} is missing")
        self._advance(self.at + 1)

    def _read_more_or_refuse(self, error: json.JSONDecodeError) -> None:
        near_the_end = len(self.text) - error.pos < len("-Infinity") + len("\\u0000")
        if near_the_end or error.msg.startswith("Unterminated string"):
            if len(self.text) - self.at > limits.LINE_CHARACTERS:
                limit = f"{limits.LINE_CHARACTERS:,} characters"
                raise self.file.error(f"it is longer than the limit of {limit}.", self.line)
            if self._read_more():
                return
        self._advance(error.pos)
        raise self.invalid(error.msg.removesuffix(" at").removesuffix(" starting")) from error

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        chunk = next(filter(None, self.chunks), "")
        if chunk:
            self.text = self.text[self.at :] + chunk
            self.at = 0
        return bool(chunk)
