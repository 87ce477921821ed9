"""Segment scores as COMET and MetricX write them."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from evalhub.formats import jsonl, limits
from evalhub.formats.files import InputFile, limited
from evalhub.formats.ratings.cells import score_or_gap
from evalhub.formats.ratings.columns import usual_role
from evalhub.formats.ratings.records import Rating
from evalhub.formats.ratings.score_lists import TEXT_FORMATS

# COMET parts its fields by tabs, which a terminal or a spreadsheet may have replaced.
_PARTING = ' \xa0\t,;|"'
_PRINTED_SCORE = re.compile(
    rf"\bSegment\s([0-9]{{1,12}})[{_PARTING}]+score:\s*([^{_PARTING}]*(?:,[0-9]+)?)", re.IGNORECASE
)
_PRINTED_MEAN = re.compile(r"\tscore: -?[0-9]")
_LISTS_BY_NAME = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*+"\s*:\s*\[\s*\{')


def read(file: InputFile, kind: str) -> tuple[str, Iterator[Rating]] | None:
    """The tool and its scores, or None if the file is neither's. `kind` is its format."""
    if is_metricx(file, kind):
        return "metricx", _metricx(file)
    start = next(file.chunks()) if kind in TEXT_FORMATS else ""
    if _LISTS_BY_NAME.match(start) and '"comet"' in start.lower():
        return "comet", _comet_json(file)
    if _PRINTED_SCORE.search(start):
        return "comet", _comet_printed(file)
    if _PRINTED_MEAN.search(start):
        raise file.error("no line has a segment's score. Did COMET run with --only_system?")
    return None


def is_metricx(file: InputFile, kind: str) -> bool:
    """Its output is its input with a `prediction` added. A table has a `score` or a `segment`."""
    if kind not in TEXT_FORMATS:
        return False
    start = next(file.chunks())
    if not (start.lstrip().startswith("{") and '"prediction"' in start.lower()):
        return False
    keys = _by_role(next(jsonl.objects(file))[1])
    return "score" not in keys and ("hypothesis" in keys or "segment" not in keys)


def _by_role(fields: dict[str, Any]) -> dict[str, Any]:
    return {_role(key): value for key, value in fields.items()}


@lru_cache(maxsize=limits.COLUMNS)
def _role(key: str) -> str:
    return usual_role(key) or key.strip().lower()


def _metricx(file: InputFile) -> Iterator[Rating]:
    for line, written in limited(file, jsonl.objects(file), limits.CORPUS_SEGMENTS):
        fields = _by_role(written)
        system = str(fields.get("system") or "")
        score = score_or_gap(file, str(fields.get("prediction")), line)
        yield _with_texts(Rating.of_metric(system, score, line), fields, "source", "hypothesis")


def _comet_json(file: InputFile) -> Iterator[Rating]:
    """One object, with a list of segments under the name of each file that was scored."""
    try:
        files = json.loads(file.whole_text())
    except json.JSONDecodeError as error:
        raise file.error(
            f"it is not JSON as COMET writes it: {error.msg}.", error.lineno
        ) from error
    except RecursionError as error:
        raise file.error("it is nested too deeply.") from error
    for name, segments in files.items():
        if not (isinstance(segments, list) and all(isinstance(x, dict) for x in segments)):
            raise file.error(f"{name[:200]!r} is not a list of segments, as COMET writes it.")
        for fields in map(_by_role, segments):
            score = score_or_gap(file, str(fields.get("comet")), 0)
            yield _with_texts(Rating.of_metric(name, score, 0), fields, "src", "mt")


def _comet_printed(file: InputFile) -> Iterator[Rating]:
    """Its segments count from 0. Its other lines are systems' means, and its log."""
    lines = enumerate(file.lines(limits.LINE_CHARACTERS), 1)
    for line, text in limited(file, lines, limits.CORPUS_SEGMENTS):
        if found := _PRINTED_SCORE.search(text):
            name = text[: found.start()].strip(_PARTING)
            rating = Rating.of_metric(name, score_or_gap(file, found[2], line), line)
            rating.segment = found[1]
            yield rating


def _with_texts(rating: Rating, fields: dict[str, Any], source: str, output: str) -> Rating:
    if isinstance(fields.get(source), str):
        rating.source = fields[source]
    if isinstance(fields.get(output), str):
        rating.translation = fields[output]
    return rating
