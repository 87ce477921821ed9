"""What fairseq-generate and fairseq-interactive print, whole or as `grep` leaves it."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from evalhub.formats import limits
from evalhub.formats.files import InputFile
from evalhub.formats.records import UNNAMED_SYSTEM, Reading, Row, reference_name
from evalhub.formats.spool import sorted_on_disk

_LOG_PROBABILITY = r"-\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?=\t)|-\d+\.\d+|0\.0+|-inf|nan"
_SCORED_LINE = re.compile(rf"\n[HD]-\d+\t(?:{_LOG_PROBABILITY})\t")
_BARE_LINE = re.compile(r"[STHD]-\d+\t[^\t]*")
_LINE = re.compile(r"([STHD])-(\d{1,15})(?:\t(.*))?")
_SCORE = re.compile(rf"({_LOG_PROBABILITY})(?:\t|$)|[^\t]*\t(?=.)")


class _Line(NamedTuple):
    letter: str
    """S for the source, T for the reference, H for a hypothesis, and D for that detokenised."""
    score: float
    text: str
    line: int


def is_output(start: str) -> bool:
    """A table with ids such as D-1 has neither negative scores nor a single text."""
    if _SCORED_LINE.search("\n" + start):
        return True
    lines = start[:10_000].strip("\r\n").split("\n")
    return all(map(_BARE_LINE.fullmatch, lines[:-1] or lines))


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    """In the order of the ids. fairseq-generate prints them by length."""
    sentences = groupby(sorted_on_disk(_lines(file)), itemgetter(0))
    place = -1
    for place, (number, lines) in enumerate(sentences):
        if number != place and file.holds_targets:
            raise file.error(f"it lacks sentence {place}, which fairseq skipped or did not reach.")
        yield _row(file, reading, (line for _, line in lines))
    if place < 0:
        raise file.error("it has none of fairseq's lines, such as D-0 or H-0.")


def _lines(file: InputFile) -> Iterator[tuple[int, _Line]]:
    for line, printed in enumerate(file.lines(limits.LINE_CHARACTERS), 1):
        # A progress bar that was saved with the output ends in a carriage return.
        if not (found := _LINE.fullmatch(printed.rpartition("\r")[2])):
            continue
        letter, number, text = found.groups("")
        score = -math.inf
        if letter in "HD" and (scored := _SCORE.match(text)):
            score = float(scored[1] or score)
            text = text[scored.end() :]
        yield int(number), _Line(letter, score, text.rstrip("\t"), line)


def _row(file: InputFile, reading: Reading, lines: Iterable[_Line]) -> Row:
    best: dict[str, _Line] = {}
    for line in lines:
        earlier = best.setdefault(line.letter, line)
        if earlier is line:
            continue
        if line.letter in "ST":
            cause = f"its id is on line {earlier.line} too. Give each run a file of its own."
            raise file.error(cause, line.line)
        reading.notice(file, "of a sentence's several hypotheses, the best scored is taken.")
        if line.score > earlier.score:
            best[line.letter] = line
    row = Row(line=min(line.line for line in best.values()))
    # The printed source went through the model's vocabulary, so no corpus can be matched by it.
    if "S" in best and not file.holds_targets:
        row.source = best["S"].text
    if "T" in best:
        row.references[reference_name(0)] = best["T"].text
        if "<<unk>>" in best["T"].text and not file.holds_output:
            reading.notice(file, "fairseq has put <<unk>> for some words of its references.")
    if hypothesis := best.get("D") or best.get("H"):
        row.translations[UNNAMED_SYSTEM] = hypothesis.text
    elif file.holds_output:
        raise file.error("this sentence has no D or H line, so no translation.", row.line)
    return row
