"""The geometry of the charts, which templates draw as SVG."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from evalhub.scores.results import Cell, Results

WIDTH, HEIGHT = 760, 260
LEFT, RIGHT, TOP, BOTTOM = 48, 744, 16, 224
MAX_LABELS = 10


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, cells: Iterable[Cell]) -> "Axis":
        """From one round number to another, with room for every interval."""
        values = [value for cell in cells for value in _span(cell)]
        rough = max(max(values) - min(values), 1) / 4
        magnitude = 10 ** math.floor(math.log10(rough))
        step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= rough)
        low = math.floor(min(values) / step) * step
        return cls(low, max(math.ceil(max(values) / step) * step, low + step), step)

    def ticks(self) -> list[float]:
        count = round((self.high - self.low) / self.step)
        return [round(self.low + index * self.step, 6) for index in range(count + 1)]

    def at(self, value: float, start: float, end: float) -> float:
        return round(start + (value - self.low) / (self.high - self.low) * (end - start), 1)

    def whisker(self, cell: Cell, start: float, end: float) -> dict[str, float]:
        low, score, high = (self.at(value, start, end) for value in _span(cell))
        return {"low": low, "score": score, "high": high}


def _span(cell: Cell) -> list[float]:
    return [
        cell["score"] if value is None else value
        for value in (cell["low"], cell["score"], cell["high"])
    ]


def current_cells(results: Results) -> dict[int, Cell]:
    """By submission. Stale scores are never drawn beside current ones."""
    cells = {e["submission"]: e["scores"].get(results["metric"]) for e in results["systems"]}
    return {submission: cell for submission, cell in cells.items() if cell and not cell["stale"]}


def interval_bars(results: Results) -> dict[int, dict[str, float]]:
    """Each submission's interval, in percent of one shared axis."""
    cells = current_cells(results)
    if not cells:
        return {}
    axis = Axis.around(cells.values())
    return {submission: axis.whisker(cell, 3, 97) for submission, cell in cells.items()}


def history_chart(results: Results) -> dict[str, Any] | None:
    cells = current_cells(results)
    if not cells:
        return None
    axis, slot = Axis.around(cells.values()), (RIGHT - LEFT) / len(cells)
    entries = [entry for entry in results["systems"] if entry["submission"] in cells]
    every = math.ceil(len(entries) / MAX_LABELS)
    points = [
        {
            "entry": entry,
            "cell": cells[entry["submission"]],
            "x": round(LEFT + slot * (index + 0.5), 1),
            "y": axis.whisker(cells[entry["submission"]], BOTTOM, TOP),
            "labelled": (len(entries) - 1 - index) % every == 0,
        }
        for index, entry in enumerate(entries)
    ]
    ticks = [(f"{tick:g}", axis.at(tick, BOTTOM, TOP)) for tick in axis.ticks()]
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "bottom": BOTTOM}
    return {"points": points, "ticks": ticks, **frame}
