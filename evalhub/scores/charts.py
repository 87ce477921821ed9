"""The geometry of the charts, which templates draw as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from evalhub.scores.entries import Entry, current_cell
from evalhub_client.figures import figure
from scoring import Metric

WIDTH = 760
HEIGHT = 260
LEFT = 48
RIGHT = 744
TOP = 16
BOTTOM = 224
MAX_LABELS = 10
_SMALL_FRAME: dict[str, Any] = {"left": 44, "right": 400, "top": 28, "bottom": 210}
Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, spans: Iterable[list[float]]) -> "Axis":
        """From one round number to another, with room for every interval."""
        values = [value for span in spans for value in span]
        rough = (max(values) - min(values) or 1) / 4
        magnitude = 10 ** math.floor(math.log10(rough))
        step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= rough)
        low = math.floor(min(values) / step) * step
        return cls(low, max(math.ceil(max(values) / step) * step, low + step), step)

    def ticks(self) -> list[float]:
        count = round((self.high - self.low) / self.step)
        return [round(self.low + index * self.step, 6) for index in range(count + 1)]

    def at(self, value: float, start: float, end: float) -> float:
        return round(start + (value - self.low) / (self.high - self.low) * (end - start), 1)

    def whisker(self, span: list[float], start: float, end: float) -> dict[str, float]:
        low, score, high = (self.at(value, start, end) for value in span)
        return {"low": low, "score": score, "high": high}


def span_of(low: float | None, score: float, high: float | None) -> list[float]:
    return [score if value is None else value for value in (low, score, high)]


def current_spans(entries: Iterable[Entry], metric: str) -> dict[int, list[float]]:
    """By submission. Stale scores are never drawn beside current ones."""
    return {
        entry["submission"]: span_of(cell["low"], cell["score"], cell["high"])
        for entry in entries
        if (cell := current_cell(entry, metric))
    }


def interval_bars(spans: dict[int, list[float]]) -> dict[int, dict[str, float]]:
    """Each interval, in percent of one shared axis."""
    if not spans:
        return {}
    axis = Axis.around(spans.values())
    return {submission: axis.whisker(span, 3, 97) for submission, span in spans.items()}


def history_chart(entries: Sequence[Entry], metric: Metric) -> dict[str, Any] | None:
    spans = current_spans(entries, metric.name)
    if not spans:
        return None
    axis = Axis.around(spans.values())
    slot = (RIGHT - LEFT) / len(spans)
    entries = [entry for entry in entries if entry["submission"] in spans]
    every = math.ceil(len(entries) / MAX_LABELS)
    points = [
        {
            "entry": entry,
            "score": figure(spans[entry["submission"]][1], metric.digits),
            "x": round(LEFT + slot * (index + 0.5), 1),
            "y": axis.whisker(spans[entry["submission"]], BOTTOM, TOP),
            "labelled": (len(entries) - 1 - index) % every == 0,
        }
        for index, entry in enumerate(entries)
    ]
    ticks = [(f"{tick:g}", axis.at(tick, BOTTOM, TOP)) for tick in axis.ticks()]
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "bottom": BOTTOM}
    return {"points": points, "ticks": ticks, **frame}


def plot(
    across: str, up: str, line: Points = (), dots: Points = (), span: Sequence[float] = ()
) -> dict[str, Any]:
    """For `scores/plot.html`. The horizontal axis covers `span` too."""
    xs, ys = map(list, zip(*line, *dots, strict=True))
    x = Axis.around([xs, list(span)])
    y = Axis.around([ys])
    left, right, top, bottom = _SMALL_FRAME.values()

    def placed(points: Points) -> list[tuple[float, float]]:
        return [(x.at(a, left, right), y.at(b, bottom, top)) for a, b in points]

    return _SMALL_FRAME | {
        "width": right + 20,
        "height": bottom + 40,
        "across": across,
        "up": up,
        "columns": [(f"{tick:g}", x.at(tick, left, right)) for tick in x.ticks()],
        "rows": [(f"{tick:g}", y.at(tick, bottom, top)) for tick in y.ticks()],
        "line": placed(line),
        "dots": placed(dots),
    }
