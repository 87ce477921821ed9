"""The first rows of an upload as they are understood. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypedDict

from evalhub.corpora.columns import coded_texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange import imports, mixups
from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from evalhub.formats.targets import Targets
from scoring import InputError
from scoring.text.codes import shown

ROWS = 5
_ROWS_CHECKED = 5000
"""Of a corpus, since some notices come only at the end of its file."""


class PreviewColumn(TypedDict):
    heading: str
    role: str
    version: str
    """Whose output it is, if it is a translation."""


class Preview(TypedDict):
    source_language: str | None
    target_language: str | None
    columns: list[PreviewColumn]
    headings: list[str]
    rows: list[list[str]]
    notices: list[str]
    warnings: list[str]
    """Of a likely mistake, which a person is asked to confirm."""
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

    def rows() -> list[Row]:
        found = CorpusFiles(reading, file, source, references, docs).rows()
        return list(islice(found, _ROWS_CHECKED))

    return _preview(reading, rows)


def version(
    corpus: Corpus, file: InputFile | None = None, name: str = "", human: bool = False, **_: Any
) -> Preview:
    def read(given: InputFile, reading: Reading) -> mixups.Checked:
        reading.version = name
        texts = imports.translations_in(Targets(given, reading, is_output=True), corpus)
        return mixups.check_output(corpus, name.partition("@")[0], human, texts, reading)

    return _beside_sources(corpus, file, read, "Translation")


def reference(corpus: Corpus, file: InputFile | None = None, name: str = "", **_: Any) -> Preview:
    def read(given: InputFile, reading: Reading) -> mixups.Checked:
        return mixups.check_reference(
            corpus, name, imports.reference_in(given, corpus, name, reading)
        )

    return _beside_sources(corpus, file, read, "Reference")


def _beside_sources(
    corpus: Corpus,
    file: InputFile | None,
    read: Callable[[InputFile, Reading], mixups.Checked],
    heading: str,
) -> Preview:
    reading = imports.reading_for(corpus)
    warnings: list[str] = []

    def rows() -> Iterator[Row]:
        if file is None:
            raise InputError("Choose a file.")
        checked = read(file, reading)
        warnings.extend(checked.warnings)
        for number, text in enumerate(checked.texts, 1):
            if text is not None:
                [source] = coded_texts_at(corpus.segments.all(), [number])
                yield Row(source, {}, {heading: text}, key=str(number))

    return _preview(reading, rows) | {"warnings": warnings}


def _preview(reading: Reading, read: Callable[[], Iterable[Row]]) -> Preview:
    """A refusal is part of the preview, beside the columns that could set it right."""
    try:
        cells = [_cells(row) for row in islice(read(), ROWS)]
        problem = None
    except InputError as error:
        cells = []
        problem = str(error)
    headings = list(dict.fromkeys(name for row in cells for name, text in row.items() if text))
    return {
        "source_language": reading.source,
        "target_language": reading.target,
        "columns": columns_of(reading),
        "headings": headings,
        "rows": [[row.get(heading, "") for heading in headings] for row in cells],
        "notices": list(reading.notices),
        "warnings": [],
        "problem": problem,
    }


def columns_of(reading: Reading) -> list[PreviewColumn]:
    return [{"heading": x.heading, "role": x.role, "version": x.version} for x in reading.columns]


def _cells(row: Row) -> dict[str, str]:
    labels = {"Id": row.key, "Document": row.document, "Domain": row.domain, "Source": row.source}
    texts = labels | {f"Reference {name}": x for name, x in row.references.items()}
    cells = {heading: shown(text) for heading, text in (texts | row.translations).items()}
    cells |= {f"Attribute {name}": value for name, value in row.attributes.items()}
    return cells | {"Excluded": "yes" if row.excluded else ""}
