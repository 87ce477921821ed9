"""A file of translations or references, as one text for each segment of a corpus."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.layout import HOW_TO_CHOOSE
from evalhub.formats.matching import Anchor, Index, Matcher, Spool
from evalhub.formats.readers import rows_of, unwrapped
from evalhub.formats.records import Reading, Row

Name = tuple[str, str]
"""`references` or `translations`, and the name there."""


@dataclass
class Segments:
    """The segments that a file's texts belong to."""

    description: str
    size: int
    anchors: Callable[[], Iterable[Anchor | Row]]

    @cached_property
    def index(self) -> Index:
        return Index(self.anchors())


class Targets:
    def __init__(self, file: InputFile, reading: Reading, is_output: bool = False) -> None:
        file.holds_targets = True
        file.holds_output = is_output
        self.file, self.reading = unwrapped(file), reading
        self.is_plain = format_of(self.file) == "text"

    @cached_property
    def _names(self) -> dict[Name, None]:
        names: dict[Name, None] = {}
        for row in [] if self.is_plain else rows_of(self.file, self.reading):
            names |= {("references", name): None for name in row.references}
            names |= {("translations", name): None for name in row.translations}
        return names

    def references(self) -> list[Name]:
        """Its references or, if it has none, its one translation."""
        return [name for name in self._names if name[0] == "references"] or [self.translation()]

    def reference(self, name: str) -> Name:
        """The reference of that name, or else its only one."""
        found = self.references()
        return self._only([one for one in found if one[1] == name] or found)

    def translation(self, version: str = "") -> Name:
        """The text named as that version or system; or its one output; or its one target text."""
        if self.is_plain:
            return "translations", ""
        systems = [name for name in self._names if name[0] == "translations"]
        named = [
            n for wanted in (version, version.partition("@")[0]) for n in systems if n[1] == wanted
        ]
        return self._only(named[:1] or systems or list(self._names))

    def _only(self, choices: list[Name]) -> Name:
        if len(choices) > 1:
            listed = ", ".join(name for _, name in choices[:12])
            how = HOW_TO_CHOOSE if self.reading.columns else "Use one of those names."
            raise self.file.error(f"it has several translations: {listed}. {how}")
        if not choices:
            raise self.file.error("it has no translations.")
        return choices[0]

    def in_order(
        self, name: Name, segments: Segments, partial: bool = False
    ) -> Iterator[str | None]:
        """Refuses before the first text. With `partial`, a segment that it lacks gets None."""
        if self.is_plain:
            if self.file.line_count != segments.size:
                lines, size = self.file.line_count, segments.size
                raise self.file.error(
                    f"it has {lines} lines, but {segments.description} has {size}."
                )
            return self.file.lines()
        spool = Spool()
        offered = Index(self._spooled(name, spool))
        return spool.texts(Matcher(self.file, offered, spool, segments.index, partial).rows())

    def _spooled(self, name: Name, spool: Spool) -> Iterator[Row]:
        for row in rows_of(self.file, self.reading):
            spool.add(getattr(row, name[0]).get(name[1], ""), row.line)
            yield row

    def rows(self, name: Name) -> Iterator[Row]:
        """In the file's own order, each with that text as its only reference."""
        if self.is_plain:
            return (Row("", {"A": text}, line=n) for n, text in enumerate(self.file.lines(), 1))
        return (
            Row(
                row.source,
                {"A": getattr(row, name[0]).get(name[1], "")},
                {},
                row.document,
                row.domain,
                row.key,
            )
            for row in rows_of(self.file, self.reading)
        )
