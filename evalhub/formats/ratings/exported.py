"""EvalHub's own export, which says what campaign and item each judgment belongs to."""

import datetime

from evalhub.formats.delimited import unguarded
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.cells import number, yes_or_no
from evalhub.formats.ratings.columns import Columns, plain
from evalhub.formats.ratings.records import IDENTICAL, Origin, Rating
from evalhub.formats.ratings.table import Row, TableReader
from evalhub.formats.records import Reading

HEADINGS = (  # noqa: SIM905
    "campaign item criterion segment document system version judge group score kind spans comment "
    "seconds time revisions excluded simulated translation source reference "
    "panel changed_only selection share protocol"
).split()
_NEEDED = ("criterion", "segment", "system", "version", "judge", "score", "kind")
_MOST_ITEMS = 2**31 - 1


def is_export(headings: list[str]) -> bool:
    names = set(map(_name, headings))
    return {"campaign", "item"} <= names and not names.isdisjoint(["revisions", "protocol"])


def _name(heading: str) -> str:
    name = plain(heading).replace(" ", "_")
    return name if name in HEADINGS else ""


class ExportReader(TableReader):
    def __init__(
        self, file: InputFile, reading: Reading, headings: list[str], is_text: bool
    ) -> None:
        """`is_text` is for tab-separated text, whose reader leaves guarding apostrophes in."""
        names = list(map(_name, headings))
        if missing := [name for name in _NEEDED if name not in names]:
            raise file.error(f"it is an export that has lost the columns: {', '.join(missing)}.")
        super().__init__(file, reading, Columns(file, headings, names))
        self.is_text = is_text

    def _ratings_in(self, row: Row, cells: list[str], line: int) -> list[Rating]:
        if self.is_text:
            row = {name: unguarded(text) for name, text in row.items()}
        label = row["kind"].lower()
        kind = IDENTICAL if label == IDENTICAL else self._kind(row, line) or "first"
        for name in ["campaign", "system"] if kind == IDENTICAL else ["campaign", *self.required]:
            if not row[name]:
                raise self.file.error(f"it has no {name}.", line)
        score = number(self.file, row["score"], "score", line) if row["score"] else None
        rating = self._rating(row, score, kind, line)
        rating.source = row.get("source", "")
        rating.translation = row.get("translation")
        counted = "late" if label == "late" else "done"
        rating.origin = self._origin(row, "skipped" if score is None else counted, line)
        return [rating]

    def _origin(self, row: Row, state: str, line: int) -> Origin:
        item = number(self.file, row["item"], "item", line)
        share = number(self.file, row.get("share") or "1", "share", line)
        if item % 1 or not 0 <= item <= _MOST_ITEMS:
            raise self.file.error(f"the item {row['item'][:40]!r} is not a whole number.", line)
        if not 0 < share <= 1:
            raise self.file.error(f"the share {share:g} is not between 0 and 1.", line)
        return Origin(
            campaign=row["campaign"],
            item=int(item),
            panel=row.get("panel", "").removesuffix(".0"),
            state=state,
            time=_time(row.get("time", "")),
            reference=row.get("reference", ""),
            changed_only=yes_or_no(self.file, row.get("changed_only", ""), "changed_only", line),
            selection=row.get("selection", ""),
            share=share,
            protocol=row.get("protocol", ""),
        )


def _time(text: str) -> datetime.datetime | None:
    """No result depends on it, so one that a spreadsheet has rewritten is dropped."""
    try:
        time = datetime.datetime.fromisoformat(text)
        return time.astimezone(datetime.UTC) if time.tzinfo else None
    except (ValueError, OverflowError):
        return None
