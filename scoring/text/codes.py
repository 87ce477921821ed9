"""Inline codes: the tags and placeholders of a translation tool, kept beside the plain text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypedDict

_PLURAL_MESSAGES = ("plural", "selectordinal")
_PLURAL_CASE = re.compile(r"zero|one|two|few|many|=\d+")


class Code(NamedTuple):
    at: int
    """How many code points of the plain text come before it."""
    kind: Literal["open", "close", "alone"]
    name: str
    """The same for both ends of a pair, and for one code in a source and in its translation."""
    markup: str = ""
    """As its file has it."""

    def __str__(self) -> str:
        shapes = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}
        return shapes[self.kind].format(self.name)


class Marker(TypedDict):
    """A code as a reader is shown it."""

    at: int
    label: str


class CodedText(str):
    """Plain text to all that reads text, such as a metric. `codes_of` gives the rest."""

    codes: Sequence[Code]


def with_codes(text: str, codes: Iterable[Code]) -> str:
    """The codes must be in the order of the text.

    >>> text = with_codes("at nine", [Code(3, "open", "1"), Code(7, "close", "1")])
    >>> text == "at nine", [str(code) for code in codes_of(text)]
    (True, ['<1>', '</1>'])
    """
    if not (codes := tuple(codes)):
        return text
    coded = CodedText(text)
    coded.codes = codes
    return coded


def codes_of(text: str) -> Sequence[Code]:
    return text.codes if isinstance(text, CodedText) else ()


def joined(texts: Sequence[str], separator: str) -> str:
    """As `str.join`, but the codes are kept."""
    moved = []
    offset = 0
    for text in texts:
        moved += [code._replace(at=code.at + offset) for code in codes_of(text)]
        offset += len(text) + len(separator)
    return with_codes(separator.join(texts), moved)


def markers_of(text: str) -> list[Marker]:
    return [{"at": code.at, "label": str(code)} for code in codes_of(text)]


def markers_by_name(texts: Mapping[str, str]) -> dict[str, list[Marker]]:
    """Of those that have codes."""
    return {name: markers_of(text) for name, text in texts.items() if codes_of(text)}


def code_faults(source: Sequence[Code], output: Sequence[Code]) -> list[str]:
    """What a translation did to its source's codes. It is free to move them.

    >>> pair = [Code(0, "open", "1"), Code(4, "close", "1")]
    >>> code_faults(pair, [Code(0, "close", "1"), Code(2, "alone", "2")])
    ['missing <1>', 'added <2/>']
    """
    wanted = _counted(source)
    given = _counted(output)
    faults = [f"missing {code}" for code in (wanted - given).elements()]
    faults += [f"added {code}" for code in (given - wanted).elements()]
    # Some formats let pairs overlap, so only what the source nests well must be nested well.
    faults += [f"badly nested <{name}>" for name in sorted(_tangled(output) - _tangled(source))]
    return faults


def _counted(codes: Sequence[Code]) -> Counter[str]:
    """Each language has plural cases of its own, which repeat the codes inside them."""
    if any(code.name in _PLURAL_MESSAGES for code in codes):
        return Counter({str(code): 1 for code in codes if not _PLURAL_CASE.fullmatch(code.name)})
    return Counter(map(str, codes))


def code_warnings(segments: Iterable[tuple[int, str, str]]) -> list[str]:
    """From each segment's number, source and translation. A blank one is a fault of its own."""
    count = 0
    example = ""
    for number, source, output in segments:
        if output.strip() and (faults := code_faults(codes_of(source), codes_of(output))):
            count += 1
            example = example or f"segment {number:,}, has: {', '.join(faults[:5])}"
    return [f"Segments with broken inline codes: {count:,}. The first, {example}."] if count else []


def _tangled(codes: Sequence[Code]) -> set[str]:
    """The pairs that close before they open, or while a later one is still open."""
    opened = {code.name for code in codes if code.kind == "open"}
    pairs = opened & {code.name for code in codes if code.kind == "close"}
    tangled = set()
    still_open = []
    for code in codes:
        if code.name not in pairs or code.kind == "alone":
            continue
        if code.kind == "open":
            still_open.append(code.name)
        elif still_open[-1:] == [code.name]:
            still_open.pop()
        else:
            tangled.add(code.name)
            if code.name in still_open:
                still_open.remove(code.name)
    return tangled


def shown(text: str) -> str:
    """With its codes written into it.

    >>> shown(with_codes("at nine", [Code(3, "open", "1"), Code(7, "close", "1")]))
    'at <1>nine</1>'
    """
    parts = []
    start = 0
    for code in codes_of(text):
        parts += [text[start : code.at], str(code)]
        start = code.at
    return "".join([*parts, text[start:]])
