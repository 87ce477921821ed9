"""MQM annotations as Google released them: a row for each error, with the texts."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from evalhub.formats import archives, delimited, limits, sheet_cells, xlsx
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.files import InputFile, limited
from evalhub.formats.records import Reading, Row

HEADINGS = {"system", "doc", "rater", "source", "target", "category", "severity"}
# The first of these that a file has names a segment within its document. Google's current layout
# lets globalSegId be a constant.
_SEGMENT_HEADINGS = ("docsegid", "segid", "globalsegid")
_ATTENTION_CHECK = "hotw-test"
_HUMAN = re.compile(r"(?:ref|human|translator)(?:[-_. ]?([A-Z]))?(?:\.\d+)?", re.IGNORECASE)


def reference_letter(system: str) -> str | None:
    """A for refA or HUMAN-A, empty for ref, and None if WMT's name is not a reference's."""
    found = _HUMAN.fullmatch(system)
    return (found[1] or "").upper() if found else None


def is_header(line: str) -> bool:
    return has_headings(re.split("[\t,;|]", line))


def has_headings(cells: list[str]) -> bool:
    return _known_headings(cells) == len(HEADINGS)


def is_meant(headings: list[str]) -> bool:
    """Whether a table lists errors instead of scores, even if it lacks one of the columns."""
    names = set(_names(headings))
    return {"category", "severity"} <= names and names.isdisjoint(["score", "rating", "value"])


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r'[\s_"-]', "", cell[:40]).lower() for cell in cells]


def _known_headings(cells: list[str]) -> int:
    return len(HEADINGS.intersection(_names(cells)))


def _rows(file: InputFile, reading: Reading) -> Iterator[Cells]:
    if archives.is_zip(file):
        return sheet_cells.as_shown(file, reading, xlsx.rows(file, _known_headings))
    return delimited.rows(file, True, _known_headings)


def annotations(file: InputFile, reading: Reading) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells under `HEADINGS` and `segment`."""
    rows = (row for row in _rows(file, reading) if "".join(row[1]).strip(" `"))
    headers = (cells for _, cells in islice(rows, SAMPLE_ROWS) if _known_headings(cells) > 1)
    header = next(headers, [])
    headings = _names(header)
    segment = next((name for name in _SEGMENT_HEADINGS if name in headings), None)
    if not (segment and has_headings(header)):
        names = ", ".join(sorted(HEADINGS))
        raise file.error(f"MQM needs the columns seg_id or docSegId, {names}.")
    places = {name: headings.index(name) for name in HEADINGS}
    places["segment"] = headings.index(segment)
    needed = max(places.values()) + 1
    for line, cells in limited(file, rows, limits.JUDGMENTS):
        if len(cells) < needed:
            raise file.error(f"it has {len(cells)} of the {len(headings)} columns.", line)
        fields = {name: cells[at] for name, at in places.items()}
        for name in ("system", "doc", "segment", "rater"):
            fields[name] = fields[name].strip()
        if label(fields["severity"]) == _ATTENTION_CHECK:
            reading.notice(file, "attention checks (HOTW-test) are not errors, and are left out.")
        elif cells[:needed] != header[:needed]:  # files that were joined repeat their header
            yield line, fields


def label(text: str) -> str:
    """A severity or category, however its tool spelled it."""
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    """The corpus. A human translation is both a reference and a system."""
    reading.has_judgments = True
    documents: dict[str, dict[str, Row]] = {}
    for line, fields in annotations(file, reading):
        document = fields["doc"]
        key = fields["segment"]
        system = fields["system"]
        segments = documents.setdefault(document, {})
        if key not in segments:
            segments[key] = Row(unmarked(fields["source"]), document=document, key=key, line=line)
        row = segments[key]
        row.translations.setdefault(system, unmarked(fields["target"]))
        if reference_letter(system) is not None and system not in row.references:
            row.references[system] = row.translations[system]
            row.humans = [*row.humans, system]
    for segments in documents.values():
        yield from sorted(segments.values(), key=lambda row: row.key.zfill(20))


def unmarked(text: str) -> str:
    return text.replace("<v>", "").replace("</v>", "")


def error_of(fields: dict[str, str]) -> dict[str, Any] | None:
    """An error marked in the source, such as an omission, has no place in the translation."""
    if "no-error" in (label(fields["severity"]), label(fields["category"])):
        return None
    before, marked, rest = fields["target"].partition("<v>")
    return {
        "start": len(before) if marked else None,
        "end": len(before + unmarked(rest.partition("</v>")[0])) if marked else None,
        "severity": fields["severity"].strip().lower(),
        "category": fields["category"].strip().rstrip("!"),
    }
