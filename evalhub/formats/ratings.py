"""Judgments from a table, an Appraise export or MQM annotations."""

import ast
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any

from evalhub.formats import jsonl, limits, mqm, tables
from evalhub.formats.delimited import SAMPLE_ROWS, Cells
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile, limited
from evalhub.formats.multilingual import fits
from evalhub.formats.readers import check_row, unwrapped
from evalhub.formats.records import Reading, Row, is_storable
from evalhub.formats.spool import Spool
from scoring.text.languages import tag_for

_HEADINGS = {
    "system": "system, sys id, engine, model",
    "segment": "segment, segment id, seg id, sid, seg, line",
    "judge": "judge, judge id, rater, annotator, worker, workerid, user",
    "score": "score, rating, value",
    "criterion": "criterion, aspect",
    "kind": "kind, type",
    **{name: name for name in ("version", "group", "comment", "seconds", "spans", "simulated")},
}
_FIELDS = {word: name for name, words in _HEADINGS.items() for word in words.split(", ")}
_REQUIRED = ("system", "segment", "judge", "score")
_APPRAISE_KINDS = {"TGT": "first", "CHK": "repeat", "BAD": "control", "REF": None}
_KINDS = _APPRAISE_KINDS | {"": "first", "SYSTEM": "first", "BAD_REF": "control", "LATE": None}
_KINDS |= {kind.upper(): kind for kind in ("first", "repeat", "control")}


@dataclass(slots=True)
class Rating:
    system: str
    segment: str
    judge: str
    criterion: str
    score: float | None
    """None for MQM, whose score follows from its errors."""
    line: int
    kind: str = "first"
    document: str = ""
    group: str = ""
    comment: str = ""
    seconds: float | None = None
    simulated: bool = False
    spans: list[dict[str, Any]] = field(default_factory=list)


class Ratings:
    """A file's ratings, which can be gone through again without holding them."""

    def __init__(self, ratings: Iterable[Rating]) -> None:
        rows = map(attrgetter(*(one.name for one in fields(Rating))), ratings)
        self._batches = Spool(iter(lambda: list(islice(rows, 2000)), []))

    def __bool__(self) -> bool:
        return bool(self._batches)

    def __iter__(self) -> Iterator[Rating]:
        return starmap(Rating, chain.from_iterable(self._batches))


def read_ratings(file: InputFile, reading: Reading) -> tuple[str, Iterable[Rating]]:
    """The format, which is `table`, `appraise` or `mqm`, and the ratings."""
    file = unwrapped(file)
    if (kind := format_of(file)) == "mqm":
        return kind, _from_mqm(file)
    filled = _filled_rows(file, kind, limits.JUDGMENTS)
    sample = list(islice(filled, SAMPLE_ROWS))
    if any(
        len(cells) >= 7 and cells[3] in _APPRAISE_KINDS and tag_for(cells[4]) for _, cells in sample
    ):
        return "appraise", _from_appraise(file, reading, chain(sample, filled))
    return "table", _from_table(file, reading, chain(sample, filled), {})


def read_scores(file: InputFile, reading: Reading) -> Iterator[Rating]:
    """A metric's scores: the same table with no judge."""
    file = unwrapped(file)
    rows = _filled_rows(file, format_of(file), limits.CORPUS_SEGMENTS)
    return _from_table(file, reading, rows, {"judge": "metric"})


def _filled_rows(file: InputFile, kind: str, most: int) -> Iterator[Cells]:
    rows = _json_cells(file) if kind == "jsonl" else tables.cells_of(file, kind, _known_headings)
    return ((line, cells) for line, cells in limited(file, rows, most) if "".join(cells).strip())


def _json_cells(file: InputFile) -> Iterator[Cells]:
    headings: list[str] = []
    for line, values in jsonl.objects(file):
        if not headings:
            yield line, (headings := list(values))
        cells = [value if isinstance(value := values.get(name), str) else "" for name in headings]
        check_row(file, Row("".join(cells), line=line))
        yield line, cells


def _field(heading: str) -> str | None:
    return _FIELDS.get(" ".join(re.split(r"[\s_-]+", heading.strip().lower())))


def _known_headings(cells: list[str]) -> int:
    return len(set(map(_field, cells)) - {None})


def number(file: InputFile, text: str, what: str, line: int) -> float:
    """With a decimal point or a decimal comma."""
    try:
        value = float(text.strip().replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise file.error(f"the {what} {text[:40]!r} is not a number.", line)
    return value


def _from_table(
    file: InputFile, reading: Reading, rows: Iterator[Cells], given: dict[str, str]
) -> Iterator[Rating]:
    header = next(
        (cells for _, cells in islice(rows, SAMPLE_ROWS) if _known_headings(cells) > 1), []
    )
    names = [_field(heading) or "" for heading in header]
    if missing := [name for name in _REQUIRED if name not in (*names, *given)]:
        raise file.error(f"it has no column for: {', '.join(missing)}.")
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise file.error(f"two of its columns could each be the {twice[0]}.")
    blank = dict.fromkeys(_HEADINGS, "") | given
    for line, cells in rows:
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise file.error(
                "it has more cells than the header. Is a decimal comma unquoted?", line
            )
        row = blank.copy()
        row.update(zip(names, map(str.strip, cells), strict=False))
        if row["kind"].upper() not in _KINDS:
            raise file.error(f"the kind {row['kind']!r} is not first, repeat or control.", line)
        if row["score"].lower() in ("", "na", "n/a", "nan") or cells == header:
            reading.notice(file, "rows with no score are left out.")
        elif kind := _KINDS[row["kind"].upper()]:
            yield _table_rating(file, row, kind, line)


def _table_rating(file: InputFile, row: dict[str, str], kind: str, line: int) -> Rating:
    for name in _REQUIRED:
        if not row[name]:
            raise file.error(f"it has no {name}.", line)
    system = f"{row['system']}@{row['version']}" if row["version"] else row["system"]
    score = number(file, row["score"], "score", line)
    rating = Rating(
        system, row["segment"], row["judge"], row["criterion"].lower(), score, line, kind
    )
    rating.group, rating.comment = row["group"], row["comment"]
    rating.seconds = number(file, row["seconds"], "time", line) if row["seconds"] else None
    rating.spans = _spans(file, row["spans"], line) if row["spans"] else []
    rating.simulated = row["simulated"].lower() in ("yes", "true", "1")
    return rating


def _from_appraise(file: InputFile, reading: Reading, rows: Iterator[Cells]) -> list[Rating]:
    """As WMT takes it: no tutorials or fillers, and a judge's latest rating of an item."""
    latest: dict[tuple[str, ...], tuple[float, Rating]] = {}
    for line, cells in rows:
        if len(cells) < 7 or cells[3] not in _APPRAISE_KINDS:
            if line > 1:
                raise file.error("it is not a row of an Appraise export.", line)
            continue
        if reason := _reason_to_drop(cells, reading):
            reading.notice(file, f"{reason} are left out.")
            continue
        finished, rating = _appraise_rating(file, cells, line)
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
    if "tutorial" in cells[1] or not _APPRAISE_KINDS[cells[3]]:
        return "tutorials and reference controls"
    if _has_documents(cells) and re.search("#dup|#incomplete", cells[7]):
        return "fillers marked #dup or #incomplete"
    return (
        "scores of whole documents" if _has_documents(cells) and cells[8].lower() == "true" else ""
    )


def _appraise_rating(file: InputFile, cells: list[str], line: int) -> tuple[float, Rating]:
    judge, system, item, kind = cells[:4]
    score, rest = number(file, cells[6], "score", line), cells[7:]
    rating = Rating(system, item, judge, "da", score, line, _APPRAISE_KINDS[kind] or "")
    if _has_documents(cells):
        rating.document, rest = re.sub(r"#bad\d*", "", cells[7]), cells[9:]
    if rest and rest[0].startswith(("[", "{")):
        rating.criterion, rating.spans = "esa", _spans(file, rest.pop(0), line)
    times = [number(file, cell, "time", line) for cell in rest[:2] if cell]
    started, finished = times if len(times) == 2 else (0, 0)
    rating.seconds = finished - started if finished > started else None
    return finished, rating


def _spans(file: InputFile, text: str, line: int) -> list[dict[str, Any]]:
    """JSON, or the Python notation of some Appraise exports."""
    try:
        found = ast.literal_eval(text) if re.match(r"\[?\{'", text) else json.loads(text)
        return [_span(span) for span in ([found] if isinstance(found, dict) else found)]
    except (
        ValueError,
        SyntaxError,
        TypeError,
        AttributeError,
        RecursionError,
        MemoryError,
    ) as error:
        raise file.error("its error spans cannot be read.", line) from error


def _span(span: dict[str, Any]) -> dict[str, Any]:
    start, end = span.get("start", span.get("start_i")), span.get("end", span.get("end_i"))
    placed = isinstance(start, int) and isinstance(end, int)
    category = span.get("category") or span.get("error_type") or ""
    category = "/".join(category) if isinstance(category, list) else str(category)
    if not is_storable((severity := str(span.get("severity", "")).lower()) + category):
        raise ValueError
    start, end = (start, end) if placed else (None, None)
    return {"start": start, "end": end, "severity": severity, "category": category}


def _from_mqm(file: InputFile) -> list[Rating]:
    ratings: dict[tuple[str, ...], Rating] = {}
    for line, values in mqm.annotations(file):
        system, segment, judge, document = (values[x] for x in ("system", "seg_id", "rater", "doc"))
        fresh = Rating(system, segment, judge, "mqm", None, line, document=document)
        rating = ratings.setdefault((system, segment, judge, document), fresh)
        if (error := mqm.error_of(values))["severity"] != "no-error":
            rating.spans.append(error)
    return list(ratings.values())
