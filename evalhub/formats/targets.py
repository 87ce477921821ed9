"""A file of translations or references, as one text for each segment of a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

from evalhub.formats import tabbed
from evalhub.formats.delimited import SAMPLE_ROWS
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.layout import HOW_TO_CHOOSE
from evalhub.formats.matching import Anchor, Index, Matcher, TextSpool
from evalhub.formats.readers import rows_of, unwrapped
from evalhub.formats.records import Reading, Row, are_numbers, are_words

Name = tuple[str, str]
"""`references` or `translations`, and the name there."""
T = TypeVar("T")


@dataclass
class Segments:
    """The segments that a file's texts belong to."""

    description: str
    size: int
    anchors: Callable[[], Iterable[Anchor | Row]]
    left_out: Sequence[int] = ()
    """The rows, from 1, that its file marked as bad."""

    def without_left_out(self, items: Iterable[T], count: int) -> Iterator[T] | None:
        """From one for each segment, or for each row of its file. None if `count` fits neither."""
        if count == self.size:
            return iter(items)
        if count != self.size + len(self.left_out):
            return None
        skipped = set(self.left_out)
        return (item for place, item in enumerate(items, 1) if place not in skipped)

    @cached_property
    def index(self) -> Index:
        return Index(self.anchors())


class Targets:
    def __init__(self, file: InputFile, reading: Reading, is_output: bool = False) -> None:
        file.holds_targets = True
        file.holds_output = is_output
        self.file = unwrapped(file)
        self.reading = reading
        self.is_plain = format_of(self.file) == "text"
        if self.is_plain and not file.hints.format and (count := tabbed.fields_in(self.file)) > 1:
            raise self.file.error(
                f"its lines have {count} parts, between tabs. If it is a table, or has several "
                "references, give the format tsv and choose its columns. If the tabs are part of "
                "the text, give the format text."
            )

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
            raise self.file.error(" ".join(["it has no translations.", *self.reading.notices]))
        return choices[0]

    def in_order(
        self, name: Name, segments: Segments, partial: bool = False
    ) -> Iterator[str | None]:
        """Refuses before the first text. With `partial`, a segment that it lacks gets None."""
        if self.is_plain:
            count = self.file.line_count
            if (lines := segments.without_left_out(self.file.lines(), count)) is None:
                size = segments.size
                raise self.file.error(
                    f"it has {count} lines, but {segments.description} has {size}."
                )
            return self._not_numbers(lines, segments)
        spool = TextSpool()
        offered = Index(self._spooled(name, spool, segments))
        rows = Matcher(self.file, offered, spool, segments.index, partial).rows()
        return self._not_numbers(spool.texts(rows), segments)

    def _not_numbers(self, texts: Iterator[str | None], segments: Segments) -> Iterator[str | None]:
        """A file of scores has a line for each segment too."""
        first = list(islice(texts, SAMPLE_ROWS))
        if are_numbers(filter(None, first)):
            guides = map(_guide, islice(segments.anchors(), SAMPLE_ROWS))
            if are_words(guides):
                raise self.file.error("it holds numbers, which are not translations.")
        return chain(first, texts)

    def carries_codes(self, name: Name) -> bool:
        """Whether that text came in a format with inline codes. It is known once it is read."""
        coded = self.reading.carries_codes
        if format_of(self.file) == "folder":
            return any(member.startswith(f"{self.file.name}/") for member in coded)
        return self.reading.has_codes(self.file, name[1])

    def _spooled(self, name: Name, spool: TextSpool, segments: Segments) -> Iterator[Row]:
        rows = rows_of(self.file, self.reading)
        if segments.left_out:
            count = sum(1 for _ in rows_of(self.file, self.reading))
            rows = segments.without_left_out(rows, count) or rows
        for row in rows:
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
                excluded=row.excluded,
            )
            for row in rows_of(self.file, self.reading)
        )


def _guide(anchor: Anchor | Row) -> str:
    """Its source or, with none, its reference."""
    references = anchor.references.values() if isinstance(anchor, Row) else ()
    return anchor.source or next(iter(references), "")
