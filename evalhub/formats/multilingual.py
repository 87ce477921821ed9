"""Picks the source and target among the languages that a multilingual entry has."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading
from scoring.text.languages import same_language, tag_for

T = TypeVar("T")
_LAYOUTS_KEPT = 1000


class LanguagePicker:
    """Takes the pair from the user or, where the file has only two languages, from the file."""

    def __init__(self, file: InputFile, reading: Reading) -> None:
        self.file = file
        self.reading = reading
        self.target_given = reading.target is not None
        self.seen: dict[str, None] = {}
        self.found_target = False
        self._sides: dict[tuple[str, ...], tuple[str | None, str | None]] = {}

    def pick(self, entry: Mapping[str, list[T]], line: int | None) -> tuple[list[T], list[T]]:
        """The entry's source and target items. It is keyed by language, as the file spells it."""
        if (names := tuple(entry)) not in self._sides:
            self._sides = self._sides if len(self._sides) < _LAYOUTS_KEPT else {}
            self._sides[names] = self._sides_of(names, line)
        source, target = self._sides[names]
        targets = [] if target is None else entry[target]
        self.found_target = self.found_target or bool(targets)
        return [] if source is None else entry[source], targets

    def _sides_of(self, names: tuple[str, ...], line: int | None) -> tuple[str | None, str | None]:
        reading = self.reading
        by_tag = {tag_for(name) or name: name for name in names}
        self.seen |= dict.fromkeys(by_tag)
        reading.source = reading.source or tag_for(next(iter(by_tag), ""))
        source = self._take(by_tag, reading.source, line)
        reading.target = reading.target or tag_for(next(iter(by_tag), ""))
        target = self._take(by_tag, reading.target, line)
        if by_tag and not self.target_given:
            raise self._choose("it has more than two languages, or unknown ones", line)
        return source, target

    def finish(self) -> None:
        if len(self.seen) > 1 and not self.found_target:
            raise self._choose(f"nothing in it is {self.reading.target}", None)

    def _take(self, by_tag: dict[str, str], wanted: str | None, line: int | None) -> str | None:
        fitting = [wanted] if wanted in by_tag else [tag for tag in by_tag if fits(tag, wanted)]
        if len(fitting) > 1:
            raise self._choose(f"{wanted} could be {' or '.join(map(str, fitting))}", line)
        return by_tag.pop(fitting[0]) if fitting and fitting[0] else None

    def _choose(self, cause: str, line: int | None) -> Exception:
        languages = ", ".join(self.seen)
        return self.file.error(f"{cause}. Give the language pair, from: {languages}.", line)


@lru_cache(maxsize=1024)
def fits(tag: str, wanted: str | None) -> bool:
    """`de` and `de-DE` stand in for each other; `zh-CN` and `zh-TW` do not."""
    if not (wanted and tag_for(tag) and same_language(tag, wanted)):
        return False
    one = set(tag.split("-")[1:])
    other = set(wanted.split("-")[1:])
    return one <= other or other <= one
