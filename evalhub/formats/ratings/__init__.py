"""Judgments from a table, EvalHub's own export, an Appraise export or MQM annotations."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice

from evalhub.formats import jsonl, limits, mqm, sheet_cells, tables
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile, limited
from evalhub.formats.hints import OBJECT_FORMATS
from evalhub.formats.ratings import annotations, appraise, exported, metric_tools, score_lists
from evalhub.formats.ratings.columns import Columns, header_score
from evalhub.formats.ratings.records import Rating
from evalhub.formats.ratings.table import TableReader
from evalhub.formats.readers import check_row, unwrapped
from evalhub.formats.records import Reading, Row


def read_ratings(
    file: InputFile, reading: Reading, criteria: Container[str] = ()
) -> tuple[str, Iterable[Rating]]:
    """The format, which is `table`, `export`, `appraise` or `mqm`, and the ratings.

    A column that is headed by one of the `criteria` holds its scores.
    """
    file = unwrapped(file)
    if (kind := format_of(file)) == "mqm":
        return kind, annotations.read(file, reading)
    sample, rest = _filled_rows(file, kind, limits.JUDGMENTS)
    if any(appraise.is_row(cells) for _, cells in sample):
        return "appraise", appraise.read(file, reading, chain(sample, rest))
    headings, body = _split_at_header(file, sample)
    if mqm.is_meant(headings) and kind not in OBJECT_FORMATS and not file.hints.columns:
        return "mqm", annotations.read(file, reading)
    if appraise.is_dump(headings) and not file.hints.columns:
        rows = appraise.dump_as_export(headings, chain(body, rest), reading)
        return "appraise", appraise.read(file, reading, rows)
    if exported.is_export(headings):
        reader = exported.ExportReader(file, reading, headings, is_text=kind in ("text", "tsv"))
        return "export", reader.ratings(chain(body, rest))
    columns = Columns.of_judgments(file, reading, headings, criteria)
    return "table", _table(file, reading, columns, chain(body, rest))


def read_scores(file: InputFile, reading: Reading, size: int) -> tuple[str, Iterator[Rating]]:
    """The layout, which is `table`, `comet`, `metricx` or `list`, and a metric's scores.

    `size` is the corpus's. A score with no `segment` is in the corpus's order, and None is a gap.
    """
    file = unwrapped(file)
    kind = format_of(file)
    if not file.hints.columns:
        if found := metric_tools.read(file, kind):
            return found
        if listed := score_lists.read(file, kind, size):
            return "list", listed
    sample, rest = _filled_rows(file, kind, limits.CORPUS_SEGMENTS)
    headings, body = _split_at_header(file, sample)
    columns = Columns.of_metric(file, headings)
    return "table", _table(file, reading, columns, chain(body, rest))


def _table(
    file: InputFile, reading: Reading, columns: Columns, rows: Iterable[Cells]
) -> Iterator[Rating]:
    if format_of(file) == "xlsx":
        numbers = {at for at, role in enumerate(columns.roles) if role == "seconds"}
        numbers |= {score.at for score in columns.scores}
        rows = sheet_cells.as_shown(file, reading, rows, scores=numbers)
    return TableReader(file, reading, columns).ratings(rows)


def is_metricx_output(file: InputFile) -> bool:
    """Such scores count errors, so lower is better. mt-metrics-eval turns them round."""
    file = unwrapped(file)
    return not file.hints.columns and metric_tools.is_metricx(file, format_of(file))


def _filled_rows(file: InputFile, kind: str, most: int) -> tuple[list[Cells], Iterator[Cells]]:
    """The first few, and the rest."""
    rows = _json_cells(file) if kind in OBJECT_FORMATS else tables.cells_of(file, kind, _row_score)
    filled = (row for row in limited(file, rows, most) if _has_content(row[1]))
    return list(islice(filled, SAMPLE_ROWS)), filled


def _row_score(cells: list[str]) -> int:
    """An Appraise export has no header, so its rows must show the separator."""
    return 2 if appraise.is_row(cells) else header_score(cells)


def _has_content(cells: list[str]) -> bool:
    """A table that is pasted from a chat or a wiki has fences around it."""
    text = "".join(cells).strip()
    return bool(text) and not (text.startswith("```") and text == cells[0].strip())


def _split_at_header(file: InputFile, sample: list[Cells]) -> tuple[list[str], list[Cells]]:
    """Where no row has two known headings, the header is the first row of full width."""
    if not sample:
        raise file.error("it is empty.")
    if max(len(cells) for _, cells in sample) > limits.COLUMNS:
        raise file.error(f"it has more than the limit of {limits.COLUMNS:,} columns.")
    widths = [sum(1 for cell in cells if cell.strip()) for _, cells in sample]
    if file.hints.header is False:
        return [""] * max(len(cells) for _, cells in sample), sample
    known = (at for at, (_, cells) in enumerate(sample) if header_score(cells) > 1)
    at = next(known, widths.index(max(widths)))
    return sample[at][1], sample[at + 1 :]


def _json_cells(file: InputFile) -> Iterator[Cells]:
    """An object may leave out the keys that it has no value for."""
    keys: dict[str, None] = {}
    for line, values in jsonl.objects(file):
        keys.update(dict.fromkeys(values))
        if len(keys) > limits.COLUMNS:
            raise file.error(f"it has more than the limit of {limits.COLUMNS:,} columns.", line)
    yield 1, list(keys)
    for line, values in jsonl.objects(file):
        cells = {key: _as_cell(values.get(key)) for key in keys}
        check_row(file, Row(translations=cells, line=line))
        yield line, list(cells.values())


def _as_cell(value: object) -> str:
    return str(value) if isinstance(value, str | bool) else ""
