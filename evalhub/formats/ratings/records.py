"""What every reader of judgments produces."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any, NamedTuple

from evalhub.formats.spool import Spool

IDENTICAL = "identical"
"""The kind of an exported row that no judge gave: versions with the same text tie unasked."""


class Origin(NamedTuple):
    """Where a row of EvalHub's own export comes from."""

    campaign: str
    item: int
    panel: str
    """Which of the item's texts it is about. Empty in an export of version 0.1."""
    state: str
    time: datetime.datetime | None
    reference: str
    changed_only: bool | None
    """None in an export of version 0.1."""
    selection: str
    share: float
    protocol: str
    """As JSON: the scale, and what else differs from the built-in of that name."""


@dataclass(slots=True)
class Rating:
    system: str
    """Empty if the file has no column for it."""
    segment: str
    """Empty if it is about a whole document."""
    judge: str
    criterion: str
    score: float | None
    """None for MQM, whose score follows from its errors, an exported skip or tie, and a gap."""
    line: int
    kind: str = "first"
    document: str = ""
    group: str = ""
    comment: str = ""
    seconds: float | None = None
    simulated: bool = False
    excluded: bool | None = None
    spans: list[dict[str, Any]] = field(default_factory=list)
    source: str = ""
    translation: str | None = None
    """The text that was judged, if the file says."""
    origin: Origin | None = None

    @classmethod
    def of_metric(cls, system: str, score: float | None, line: int) -> "Rating":
        """Until it is given a segment, its place among its system's scores tells that."""
        return cls(system, "", "", "", score, line)


_as_values = attrgetter(*(one.name for one in fields(Rating)))


class SpooledRatings:
    """A file's ratings, which can be gone through again without holding them."""

    def __init__(self, ratings: Iterable[Rating]) -> None:
        self._count = 0
        self._batches = Spool(self._counted(map(_as_values, ratings)))

    def _counted(self, rows: Iterator[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
        while batch := list(islice(rows, 2000)):
            self._count += len(batch)
            yield batch

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Rating]:
        return starmap(Rating, chain.from_iterable(self._batches))
