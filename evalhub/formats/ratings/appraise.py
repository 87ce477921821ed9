"""Appraise's exports of DA, ESA and pairwise tasks. The last have a row for each text shown."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from evalhub.formats.delimited import Cells
from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import fits
from evalhub.formats.ratings.cells import is_blank, is_number, number, spans_in
from evalhub.formats.ratings.records import Rating
from evalhub.formats.records import Reading
from scoring.text.languages import tag_for

KINDS = {"TGT": "first", "CHK": "repeat", "BAD": "control", "REF": None}
# A spreadsheet saves True and False in its user's language.
_TRUE = {"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина"}
_FALSE = {"false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь"}
_SPANS = re.compile(r"\[\s*[\]{]|\{")
_TIME = re.compile(r"\d[\d\s.,E+]*")


class _Timed(NamedTuple):
    rating: Rating
    finished: float

    @property
    def screen(self) -> tuple[object, ...]:
        """What the rows of texts that were shown side by side share."""
        return self.rating.judge, self.rating.segment, self.rating.document, self.finished


def is_row(cells: list[str]) -> bool:
    return _has_kind(cells) and bool(tag_for(cells[4].strip()))


def _has_kind(cells: list[str]) -> bool:
    return len(cells) >= 7 and cells[3].strip().upper() in KINDS


def is_dump(headings: list[str]) -> bool:
    """Whether it is the file of all results, which unlike a campaign's export has a header."""
    return {"taskid", "segmentid", "username", "itemtype"} <= set(map(_name, headings))


def _name(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading.lower())


def dump_as_export(headings: list[str], rows: Iterable[Cells], reading: Reading) -> Iterator[Cells]:
    """A dump names no languages, so it is taken to have the corpus's."""
    names = list(map(_name, headings))
    sides = ["1", "2"] if "score1" in names else [""]
    last = [x for x in ("documentid", "iscompletedocument", "starttime", "endtime") if x in names]
    for line, cells in rows:
        row = dict(zip(names, cells, strict=False))
        row |= {"from": reading.source or "", "to": reading.target or ""}
        for side in sides:
            first = ["username", f"system{side}id", "segmentid", "itemtype", "from", "to"]
            yield line, [row.get(name, "") for name in [*first, f"score{side}", *last]]


def read(file: InputFile, reading: Reading, rows: Iterator[Cells]) -> list[Rating]:
    """As WMT takes it: no tutorials or fillers, and a judge's latest rating of an item."""
    found = []
    for line, padded in dropwhile(_is_title, rows):
        if not _has_kind(padded):
            raise file.error("it is not a row of an Appraise export.", line)
        cells = [cell.strip() for cell in padded]
        if reason := _reason_to_drop(cells, reading):
            reading.notice(file, f"{reason} are left out.")
        else:
            found.append(_timed_rating(file, cells, line))
    return _latest(found)


def _is_title(row: Cells) -> bool:
    _, cells = row
    return not (_has_kind(cells) or (len(cells) >= 7 and is_number(cells[6])))


def _latest(found: list[_Timed]) -> list[Rating]:
    """A text that is rated again beside another opponent has not been revised, so both count."""
    shown: dict[tuple[object, ...], frozenset[str]] = {}
    for one in found:
        shown[one.screen] = shown.get(one.screen, frozenset()) | {one.rating.system}
    latest: dict[tuple[object, ...], _Timed] = {}
    for one in found:
        rating = one.rating
        item = rating.segment, rating.document, rating.kind, shown[one.screen]
        key = rating.judge, rating.system, item
        if key not in latest or one.finished >= latest[key].finished:
            latest[key] = one
    return [one.rating for one in latest.values()]


def _has_documents(cells: list[str]) -> bool:
    return len(cells) > 8 and (cells[8].lower() in _FALSE or cells[8].lower() in _TRUE)


def _reason_to_drop(cells: list[str], reading: Reading) -> str:
    source, target = (tag_for(cell) or "" for cell in cells[4:6])
    if not (fits(source, reading.source) and fits(target, reading.target)):
        return "rows of other language pairs"
    if "tutorial" in cells[1] or not KINDS[cells[3].upper()]:
        return "tutorials and reference controls"
    if is_blank(cells[6]):
        return "rows with no score"
    if _has_documents(cells) and re.search("#dup|#incomplete", cells[7]):
        return "fillers marked #dup or #incomplete"
    if _has_documents(cells) and cells[8].lower() in _TRUE:
        return "scores of whole documents"
    return ""


def _timed_rating(file: InputFile, cells: list[str], line: int) -> _Timed:
    """After the score come, if the task has them: the document, spans, remarks, and two times."""
    judge, system, item, kind = cells[:4]
    score = number(file, cells[6], "score", line)
    rest = cells[7:]
    rating = Rating(system, item, judge, "da", score, line, KINDS[kind.upper()] or "")
    if _has_documents(cells):
        rating.document = re.sub(r"#bad\d*", "", cells[7])
        rest = cells[9:]
    if rest and _SPANS.match(rest[0]):
        rating.criterion = "esa"
        rating.spans = spans_in(file, rest.pop(0), line)
    remarks = list(takewhile(lambda cell: not _TIME.fullmatch(cell), rest))
    rating.comment = "; ".join(cell for cell in remarks if not is_blank(cell))
    times = [number(file, x, "time", line) for x in rest[len(remarks) :][:2] if not is_blank(x)]
    started, finished = times if len(times) == 2 else (0, 0)
    rating.seconds = finished - started if finished > started else None
    return _Timed(rating, finished)
