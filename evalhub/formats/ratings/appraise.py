"""Appraise's exports of DA and ESA, which have no header."""

import re
from collections.abc import Iterator

from evalhub.formats.delimited import Cells
from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import fits
from evalhub.formats.ratings.cells import number, spans_in
from evalhub.formats.ratings.records import Rating
from evalhub.formats.records import Reading
from scoring.text.languages import tag_for

KINDS = {"TGT": "first", "CHK": "repeat", "BAD": "control", "REF": None}


def is_row(cells: list[str]) -> bool:
    return len(cells) >= 7 and cells[3].strip() in KINDS and bool(tag_for(cells[4].strip()))


def read(file: InputFile, reading: Reading, rows: Iterator[Cells]) -> list[Rating]:
    """As WMT takes it: no tutorials or fillers, and a judge's latest rating of an item."""
    latest: dict[tuple[str, ...], tuple[float, Rating]] = {}
    for line, padded in rows:
        cells = [cell.strip() for cell in padded]
        if len(cells) < 7 or cells[3] not in KINDS:
            if line > 1:
                raise file.error("it is not a row of an Appraise export.", line)
            continue
        if reason := _reason_to_drop(cells, reading):
            reading.notice(file, f"{reason} are left out.")
            continue
        finished, rating = _rating(file, cells, line)
        key = rating.judge, rating.system, rating.segment, rating.document, rating.kind
        if key not in latest or finished >= latest[key][0]:
            latest[key] = finished, rating
    return [rating for _, rating in latest.values()]


def _has_documents(cells: list[str]) -> bool:
    return len(cells) > 8 and cells[8].lower() in ("true", "false")


def _reason_to_drop(cells: list[str], reading: Reading) -> str:
    source, target = (tag_for(cell) or "" for cell in cells[4:6])
    if not (fits(source, reading.source) and fits(target, reading.target)):
        return "rows of other language pairs"
    if "tutorial" in cells[1] or not KINDS[cells[3]]:
        return "tutorials and reference controls"
    if _has_documents(cells) and re.search("#dup|#incomplete", cells[7]):
        return "fillers marked #dup or #incomplete"
    return (
        "scores of whole documents" if _has_documents(cells) and cells[8].lower() == "true" else ""
    )


def _rating(file: InputFile, cells: list[str], line: int) -> tuple[float, Rating]:
    judge, system, item, kind = cells[:4]
    score, rest = number(file, cells[6], "score", line), cells[7:]
    rating = Rating(system, item, judge, "da", score, line, KINDS[kind] or "")
    if _has_documents(cells):
        rating.document, rest = re.sub(r"#bad\d*", "", cells[7]), cells[9:]
    if rest and rest[0].startswith(("[", "{")):
        rating.criterion, rating.spans = "esa", spans_in(file, rest.pop(0), line)
    times = [number(file, cell, "time", line) for cell in rest[:2] if cell]
    started, finished = times if len(times) == 2 else (0, 0)
    rating.seconds = finished - started if finished > started else None
    return finished, rating
