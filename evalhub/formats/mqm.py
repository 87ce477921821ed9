"""MQM annotations as Google released them: a row for each error, with the texts."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalhub.formats import archives, delimited, limits, xlsx
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile, limited
from evalhub.formats.records import Reading, Row

HEADINGS = {"system", "doc", "rater", "source", "target", "category", "severity"}
_HUMAN = re.compile(r"(?:ref|human)(?:[-_. ]?([A-Z]))?(?:\.\d+)?", re.IGNORECASE)


def reference_letter(system: str) -> str | None:
    """A for refA or HUMAN-A, empty for ref, and None if WMT's name is not a reference's."""
    found = _HUMAN.fullmatch(system)
    return (found[1] or "").upper() if found else None


def is_header(line: str) -> bool:
    return set(_names(re.split("[\t,;]", line.replace('"', "")))) >= HEADINGS


def is_meant(headings: list[str]) -> bool:
    """Whether a table lists errors instead of scores, even if it lacks one of the columns."""
    names = set(_names(headings))
    return {"category", "severity"} <= names and names.isdisjoint(["score", "rating", "value"])


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower().replace(" ", "_") for cell in cells]


def _known_headings(cells: list[str]) -> int:
    return len(HEADINGS.intersection(_names(cells)))


def _rows(file: InputFile) -> Iterator[Cells]:
    """In the files as released, quotation marks are always text. Other copies are tables."""
    if archives.is_zip(file):
        return xlsx.rows(file, _known_headings)
    start = islice(file.lines(limits.LINE_CHARACTERS), SAMPLE_ROWS)
    if any(_known_headings(line.split("\t")) > 1 for line in start):
        return enumerate((line.split("\t") for line in file.lines(limits.LINE_CHARACTERS)), 1)
    return delimited.rows(file, False, _known_headings)


def annotations(file: InputFile) -> Iterator[tuple[int, dict[str, str]]]:
    rows = (row for row in _rows(file) if "".join(row[1]).strip(" `"))
    headers = (cells for _, cells in islice(rows, SAMPLE_ROWS) if _known_headings(cells) > 1)
    headings = _names(next(headers, []))
    segment = next((name for name in ("seg_id", "globalsegid") if name in headings), None)
    if not (segment and set(headings) >= HEADINGS):
        raise file.error(f"MQM needs the columns seg_id, {', '.join(sorted(HEADINGS))}.")
    needed = max(map(headings.index, [*HEADINGS, segment])) + 1
    for line, cells in limited(file, rows, limits.JUDGMENTS):
        if len(cells) < needed:
            raise file.error(f"it has {len(cells)} of the {len(headings)} columns.", line)
        fields = dict(zip(headings, cells, strict=False))
        labels = {name: fields[name].strip() for name in ("system", "doc", "rater")}
        yield line, fields | labels | {"seg_id": fields[segment].strip()}


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    """The corpus. A human translation is both a reference and a system."""
    documents: dict[str, dict[str, Row]] = {}
    for line, fields in annotations(file):
        document, key, system = fields["doc"], fields["seg_id"], fields["system"]
        segments = documents.setdefault(document, {})
        if key not in segments:
            segments[key] = Row(unmarked(fields["source"]), document=document, key=key, line=line)
        row = segments[key]
        row.translations.setdefault(system, unmarked(fields["target"]))
        if reference_letter(system) is not None and system not in row.references:
            row.references[system], row.humans = row.translations[system], [*row.humans, system]
    for segments in documents.values():
        yield from sorted(segments.values(), key=lambda row: row.key.zfill(20))


def unmarked(text: str) -> str:
    return text.replace("<v>", "").replace("</v>", "")


def error_of(fields: dict[str, str]) -> dict[str, Any]:
    """An error marked in the source, such as an omission, has no place in the translation."""
    before, marked, rest = fields["target"].partition("<v>")
    place = (
        (len(before), len(before + unmarked(rest.partition("</v>")[0]))) if marked else (None, None)
    )
    severity, category = fields["severity"].strip().lower(), fields["category"].strip().rstrip("!")
    return {"start": place[0], "end": place[1], "severity": severity, "category": category}
