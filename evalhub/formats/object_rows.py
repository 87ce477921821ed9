"""Rows from the objects in JSON, JSON Lines or Parquet."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice

from evalhub.formats import jsonl, language_pairs, lm_eval, wmt_objects
from evalhub.formats.exported_fields import ExportedFields, take_exported
from evalhub.formats.files import InputFile
from evalhub.formats.headings import Meaning
from evalhub.formats.json_values import Fields, Objects, as_cell, is_text
from evalhub.formats.layout import Layout
from evalhub.formats.object_columns import ObjectColumns
from evalhub.formats.records import Reading, Row

_SAMPLED = 20
_LAYOUTS_KEPT = 1000


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    try:
        yield from _rows(file, reading)
    except RecursionError as error:
        raise file.error("it is nested too deeply.") from error


def _rows(file: InputFile, reading: Reading) -> Iterator[Row]:
    objects, known = _segments(file, reading)
    sample = list(islice(objects, _SAMPLED))
    if not sample:
        return
    sampled = [fields.copy() for _, fields in sample]
    for fields in sampled:
        take_exported(fields)
    columns = ObjectColumns(file, reading, sampled, known)
    exported = ExportedFields(file, reading)
    layouts: dict[tuple[tuple[str, ...], ...], Layout] = {}
    shown = None
    for line, fields in chain(sample, objects):
        exported.take(fields, line)
        values = columns.values(fields)
        shape = tuple(values), exported.reference_names
        if (layout := layouts.get(shape)) is None:
            layouts = layouts if len(layouts) < _LAYOUTS_KEPT else {}
            layout = layouts[shape] = columns.layout(fields, exported.reference_names, line)
            reading.columns = shown = shown or reading.columns
        row = layout.row(_cells(layout, values, line), line)
        exported.complete(row)
        yield row


def _segments(file: InputFile, reading: Reading) -> tuple[Objects, Mapping[str, Meaning]]:
    """An object for each segment, and what the tool that wrote the file means by its columns."""
    rest = jsonl.objects(file)
    if (head := next(rest, None)) is None:
        return rest, {}
    _, first = head
    objects: Objects = chain([head], rest)
    if lm_eval.is_sample(first):
        return lm_eval.segments(file, objects)
    if wmt_objects.is_wmt25(first):
        objects = language_pairs.of_one_pair(file, reading, objects, wmt_objects.take_wmt25_pair)
        return wmt_objects.wmt25_segments(file, objects), {}
    if language_pairs.take_pair(first.copy()):
        objects = language_pairs.of_one_pair(file, reading, objects)
    if "is_bad_source" in first:
        return wmt_objects.without_bad_sources(file, reading, objects), wmt_objects.WMT24PP_MEANINGS
    return objects, {}


def _cells(layout: Layout, values: Fields, line: int) -> list[str]:
    cells = list(values.values())
    for index, value in enumerate(cells):
        if type(value) is str:
            continue
        is_target = index in layout.references.values() or index in layout.translations.values()
        if is_target and value is not None and not is_text(value):
            cause = f"{layout.headings[index]} must be text in quotes, and not {as_cell(value)}."
            raise layout.file.error(cause, line)
        cells[index] = as_cell(value)
    return cells
