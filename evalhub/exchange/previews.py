"""The first rows of an upload as they are understood. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypedDict

from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import imports
from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from scoring import InputError

ROWS = 5


class PreviewColumn(TypedDict):
    heading: str
    role: str


class Preview(TypedDict):
    source_language: str | None
    target_language: str | None
    columns: list[PreviewColumn]
    headings: list[str]
    rows: list[list[str]]
    notices: list[str]
    problem: str | None


def corpus(
    file: InputFile | None = None,
    source: InputFile | None = None,
    references: Sequence[InputFile] = (),
    docs: InputFile | None = None,
    languages: str = "",
    **_: Any,
) -> Preview:
    reading = Reading.of_pair(languages)
    return _preview(reading, lambda: CorpusFiles(reading, file, source, references, docs).rows())


def version(corpus: Corpus, file: InputFile | None = None, name: str = "", **_: Any) -> Preview:
    return _beside_sources(corpus, file, name, imports.translations_in, "Translation")


def reference(corpus: Corpus, file: InputFile | None = None, name: str = "", **_: Any) -> Preview:
    return _beside_sources(corpus, file, name, imports.reference_in, "Reference")


def _beside_sources(
    corpus: Corpus, file: InputFile | None, name: str, read: Callable[..., Iterable], heading: str
) -> Preview:
    reading = imports.reading_for(corpus)

    def rows() -> Iterator[Row]:
        if file is None:
            raise InputError("Choose a file.")
        for number, text in enumerate(read(file, corpus, name, reading), 1):
            if text is not None:
                [source] = texts_at(corpus.segments.all(), [number])
                yield Row(source, {}, {heading: text}, key=str(number))

    return _preview(reading, rows)


def _preview(reading: Reading, read: Callable[[], Iterable[Row]]) -> Preview:
    """A refusal is part of the preview, beside the columns that could set it right."""
    try:
        cells, problem = [_cells(row) for row in islice(read(), ROWS)], None
    except InputError as error:
        cells, problem = [], str(error)
    headings = list(dict.fromkeys(name for row in cells for name, text in row.items() if text))
    return {
        "source_language": reading.source,
        "target_language": reading.target,
        "columns": [{"heading": heading, "role": role} for heading, role in reading.columns],
        "headings": headings,
        "rows": [[row.get(heading, "") for heading in headings] for row in cells],
        "notices": list(reading.notices),
        "problem": problem,
    }


def _cells(row: Row) -> dict[str, str]:
    labels = {"Id": row.key, "Document": row.document, "Domain": row.domain, "Source": row.source}
    return (
        labels | {f"Reference {name}": x for name, x in row.references.items()} | row.translations
    )
