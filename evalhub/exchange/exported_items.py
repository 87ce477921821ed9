"""Puts an export's rows, one for each judgment and version, together again as items."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import IDENTICAL, Origin, Rating
from evalhub.formats.spool import sorted_on_disk
from evalhub.judging.imported.restoring import Answer, JudgedItem


class ExportedRow(NamedTuple):
    rating: Rating
    submission: int
    number: int
    document_number: int

    @property
    def origin(self) -> Origin:
        return cast(Origin, self.rating.origin)


def items_in(file: InputFile, rows: Iterable[ExportedRow]) -> Iterator[JudgedItem]:
    """Campaign by campaign, in the order of their pools, however the file has been sorted."""
    campaigns: dict[str, int] = {}

    def key(row: ExportedRow) -> int:
        return campaigns.setdefault(row.origin.campaign, len(campaigns)) * 2**32 + row.origin.item

    for _, own in groupby(sorted_on_disk((key(row), row) for row in rows), itemgetter(0)):
        yield _item(file, [row for _, row in own])


def _item(file: InputFile, rows: list[ExportedRow]) -> JudgedItem:
    first = rows[0]
    for row in rows:
        if (row.rating.criterion, row.number) != (first.rating.criterion, first.number):
            cause = f"its item is another criterion or segment than on line {first.rating.line}."
            raise file.error(cause, row.rating.line)
    panels = _panels(rows)
    content: dict[str, Any] = {
        "translations": [["", panel[0].rating.translation or "", ""] for panel in panels]
    }
    for side, text in {"source": first.rating.source, "reference": first.origin.reference}.items():
        if text:
            content[side] = ["", text, ""]
    return JudgedItem(
        campaign=first.origin.campaign,
        criterion=first.rating.criterion,
        position=first.origin.item,
        number=first.number,
        document_number=first.document_number,
        panels=[[row.submission for row in panel] for panel in panels],
        content=content,
        answers=_answers(rows),
        line=first.rating.line,
    )


def _panels(rows: list[ExportedRow]) -> list[list[ExportedRow]]:
    """For each text that was shown, a row of each version that gave it."""
    by_version: dict[int, ExportedRow] = {}
    for row in sorted(rows, key=lambda row: row.rating.kind == "control"):  # those show other text
        by_version.setdefault(row.submission, row)
    panels: dict[str | None, list[ExportedRow]] = {}
    for row in sorted(by_version.values(), key=lambda row: row.origin.panel.zfill(3)):
        panels.setdefault(row.origin.panel or row.rating.translation, []).append(row)
    return list(panels.values())


def _answers(rows: list[ExportedRow]) -> list[Answer]:
    """A judge's nth row of a kind for each version belongs to their nth answer of that kind."""
    turns: Counter[tuple[str, str, int]] = Counter()
    answers: dict[tuple[str, str, int], Answer] = {}
    for row in rows:
        rating = row.rating
        if rating.kind != IDENTICAL:
            turns[rating.judge, rating.kind, row.submission] += 1
            turn = turns[rating.judge, rating.kind, row.submission]
            fresh = Answer(rating, row.origin.state, row.origin.time, {})
            answer = answers.setdefault((rating.judge, rating.kind, turn), fresh)
            answer.scores[row.submission] = rating.score
    return list(answers.values())
