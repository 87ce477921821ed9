"""A table with a row for each score, or with a column for each judge or criterion."""

from collections.abc import Iterable, Iterator

from evalhub.formats.delimited import Cells
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import appraise
from evalhub.formats.ratings.cells import is_blank, number, spans_in, yes_or_no
from evalhub.formats.ratings.columns import ROLES, Columns, ScoreColumn
from evalhub.formats.ratings.records import IDENTICAL, Rating
from evalhub.formats.records import Reading

_KINDS = appraise.KINDS | {"": "first", "SYSTEM": "first", "BAD_REF": "control"}
_KINDS |= {kind.upper(): kind for kind in ("first", "repeat", "control")}
_KINDS |= dict.fromkeys(["LATE", IDENTICAL.upper()])

Row = dict[str, str]


class TableReader:
    def __init__(self, file: InputFile, reading: Reading, columns: Columns) -> None:
        self.file = file
        self.reading = reading
        self.columns = columns
        # A row with a document and no segment is about all of that document.
        wanted = ["system", "judge"] + ([] if "document" in columns.roles else ["segment"])
        self.required = [role for role in wanted if role in columns.roles]

    def ratings(self, rows: Iterable[Cells]) -> Iterator[Rating]:
        headings = self.columns.headings
        roles = self.columns.roles
        blank = dict.fromkeys([*ROLES, *roles], "")
        width = len(headings)
        for line, cells in rows:
            if len(cells) != width:
                cells = self._fitted(cells, line)
            if cells != headings:
                row = blank.copy()
                row.update(zip(roles, map(str.strip, cells), strict=True))
                yield from self._ratings_in(row, cells, line)

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        width = len(self.columns.headings)
        if "".join(cells[width:]).strip():
            cause = "it has more cells than the header. Is a decimal comma unquoted?"
            raise self.file.error(cause, line)
        return (cells + [""] * width)[:width]

    def _ratings_in(self, row: Row, cells: list[str], line: int) -> list[Rating]:
        kind = self._kind(row, line)
        scored = [one for one in self.columns.scores if not is_blank(cells[one.at])]
        if not scored:
            self.reading.notice(self.file, "rows with no score are left out.")
        elif not kind:
            self.reading.notice(self.file, f"rows of the kind {row['kind']} are left out.")
            return []
        return [self._scored(row, one, cells[one.at], kind or "", line) for one in scored]

    def _kind(self, row: Row, line: int) -> str | None:
        """None for what is not counted."""
        try:
            return _KINDS[row["kind"].upper()]
        except KeyError:
            cause = f"the kind {row['kind'][:40]!r} is not first, repeat or control."
            raise self.file.error(cause, line) from None

    def _scored(self, row: Row, column: ScoreColumn, text: str, kind: str, line: int) -> Rating:
        for role in self.required:
            if not row[role]:
                raise self.file.error(f"it has no {role}.", line)
        rating = self._rating(row, number(self.file, text, "score", line), kind, line)
        rating.judge = column.judge or rating.judge
        rating.criterion = column.criterion or rating.criterion
        return rating

    def _rating(self, row: Row, score: float | None, kind: str, line: int) -> Rating:
        if not (row["segment"] or row["document"]):
            raise self.file.error("it has no segment.", line)
        system = f"{row['system']}@{row['version']}" if row["version"] else row["system"]
        criterion = row["criterion"].lower()
        rating = Rating(system, row["segment"], row["judge"], criterion, score, line, kind)
        rating.document = row["document"]
        rating.group = row["group"]
        rating.comment = row["comment"]
        if not is_blank(row["seconds"]):
            rating.seconds = number(self.file, row["seconds"], "time", line)
        if row["spans"]:
            rating.spans = spans_in(self.file, row["spans"], line)
        if row["simulated"]:
            rating.simulated = bool(yes_or_no(self.file, row["simulated"], "simulated", line))
        if row["excluded"]:
            rating.excluded = yes_or_no(self.file, row["excluded"], "excluded", line)
        return rating
