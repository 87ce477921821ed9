"""A corpus from its files: one that holds it all, or a source with references, and documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.readers import rows_of, unwrapped
from evalhub.formats.records import Reading, Row, free_reference_name
from evalhub.formats.targets import Segments, Targets
from scoring import InputError


class CorpusFiles:
    """The first file gives the segments, and the others are matched to it."""

    def __init__(
        self,
        reading: Reading,
        file: InputFile | None = None,
        source: InputFile | None = None,
        references: Sequence[InputFile] = (),
        docs: InputFile | None = None,
    ) -> None:
        if (file and source) or not (file or source or references):
            raise InputError("Give one corpus file, or else a source, references or both.")
        self.reading = reading
        self.docs = docs
        targets = [Targets(reference, reading) for reference in references]
        self.columns = [(target, name) for target in targets for name in target.references()]
        self.first_rows: Callable[[], Iterator[Row]]
        if main := file or source:
            self.first = unwrapped(main)
            self.first_rows = partial(rows_of, self.first, reading) if file else self._sources
        else:
            target, name = self.columns.pop(0)
            self.first = target.file
            self.first_rows = partial(target.rows, name)
        self.is_plain = not file and format_of(self.first) == "text"

    def _sources(self) -> Iterator[Row]:
        if self.is_plain:
            return (Row(text, line=line) for line, text in enumerate(self.first.lines(), 1))
        rows = rows_of(self.first, self.reading)
        return (replace(row, references={}, translations={}, humans=()) for row in rows)

    def segments(self) -> Segments:
        size = self.first.line_count if self.is_plain else sum(1 for _ in self.first_rows())
        return Segments(self.first.name, size, self._labelled, self.left_out)

    @property
    def left_out(self) -> list[int]:
        """Known once the first file has been read."""
        return self.reading.left_out.get(self.first.name, [])

    def rows(self, segments: Segments | None = None) -> Iterator[Row]:
        if not (self.columns or self.docs or self.is_plain):
            return self.first_rows()
        segments = segments or self.segments()
        if self.docs and self.docs.line_count != segments.size:
            lines = self.docs.line_count
            raise self.docs.error(
                f"it has {lines} lines, but {self.first.name} has {segments.size}."
            )
        return self._joined([target.in_order(name, segments) for target, name in self.columns])

    def _joined(self, columns: list[Iterator[str | None]]) -> Iterator[Row]:
        taken = self._first_names()
        names = []
        for _ in columns:
            names.append(free_reference_name(taken))
            taken.add(names[-1])
        for row, *texts in zip(self._labelled(), *columns, strict=True):
            row.references.update(zip(names, texts, strict=True))
            yield row

    def _first_names(self) -> set[str]:
        rows = islice(self.first_rows(), 1 if self.is_plain else None)
        return {name for row in rows for name in row.references}

    def _labelled(self) -> Iterator[Row]:
        if not self.docs:
            yield from self.first_rows()
            return
        previous = None
        labels = ("", "")
        for line, (row, label) in enumerate(
            zip(self.first_rows(), self.docs.lines(), strict=False), 1
        ):
            if label != previous:
                previous = label
                labels = _split_label(self.docs, label, line)
            row.domain, row.document = labels
            yield row


def _split_label(docs: InputFile, label: str, line: int) -> tuple[str, str]:
    fields = label.rstrip().split("\t")
    if len(fields) > 2 or not fields[-1]:
        raise docs.error("each line must be a document, or a domain, a tab and a document.", line)
    return fields[0].strip() if len(fields) == 2 else "", fields[-1].strip()
