"""What a ranker reads of a translation. No reference is part of it."""

import hashlib
import html
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import regex

from scoring.arrays import Array, sum_by
from scoring.errors import InputError
from scoring.options import Options
from scoring.testset import Labels, Lines, TestSet
from scoring.text.languages import UNSPACED_CHARACTER
from scoring.text.texts import Texts
from scoring.text.tokenisers import WHITESPACE, Tokens

SIDES = ("source", "output")
LEVELS = ("document", "segment")
_APART = regex.compile(rf"([\p{{P}}\p{{S}}]|{UNSPACED_CHARACTER.pattern})")
_NOT_TEXT = "\0"  # KenLM stops reading at one


def spaced(lines: Sequence[str], lowercase: bool = True) -> list[str]:
    """Tokens with a space between them, so that raw and tokenised text come out the same.

    >>> spaced(["It's 5%.", "it &apos;s 5 % ."])
    ["it ' s 5 % .", "it ' s 5 % ."]
    """
    lines = [(html.unescape(x) if "&" in x else x).replace(_NOT_TEXT, " ") for x in lines]
    text = " ".join(_APART.split(_NOT_TEXT.join(lines)))
    pieces = (text.lower() if lowercase else text).split(_NOT_TEXT)
    return [" ".join(piece.split()) for piece in pieces][: len(lines)]


def line_keys(lines: Sequence[str]) -> Array:
    digests = [hashlib.blake2b(line.encode(), digest_size=8).digest() for line in lines]
    return np.frombuffer(b"".join(digests), "<u8")


class Documents:
    """Translations with their sources, a line for each segment.

    `pseudo_references` are other MT systems' translations, by name. `columns` are more features,
    a number for each segment. At the `level` of segments, each segment is ranked on its own.
    """

    def __init__(
        self,
        sources: Lines,
        outputs: Lines,
        *,
        documents: Labels | None = None,
        pseudo_references: Mapping[str, Lines] | None = None,
        back_translation: Lines | None = None,
        columns: Mapping[str, Sequence[float] | Array] | None = None,
        level: str = "document",
        options: Options | None = None,
    ) -> None:
        self.layout = TestSet([], options, sources=sources, documents=documents)
        self.sources = sources
        self.outputs = outputs
        self.back_translation = back_translation
        self.pseudo_references = dict(pseudo_references or {})
        self.columns = {name: np.asarray(values, float) for name, values in (columns or {}).items()}
        self.level = level
        others = {"output": outputs, "back-translation": back_translation}
        for name, lines in (others | self.pseudo_references | self.columns).items():
            if lines is not None and len(lines) != len(sources):
                raise InputError(
                    f"The {name} has {len(lines):,} segments, but the source has {len(sources):,}."
                )
        if not len(sources):
            raise InputError("There is nothing to rank.")

    @cached_property
    def units(self) -> Array:
        """For each segment, which of the ranked things it belongs to."""
        return self.layout.documents if self.level == "document" else np.arange(self.layout.size)

    def __len__(self) -> int:
        return len(self.layout.document_names) if self.level == "document" else self.layout.size

    def name_of(self, unit: int) -> Hashable:
        return self.layout.document_names[unit] if self.level == "document" else unit + 1

    def chunks(self) -> Iterator["Chunk"]:
        return (Chunk(self, positions) for positions in self.layout.batches)


class Side:
    def __init__(self, texts: Texts) -> None:
        self.texts = texts

    @cached_property
    def spaced(self) -> list[str]:
        return spaced(self.texts.lines)

    @cached_property
    def plain(self) -> Texts:
        """So that a feature does not depend on whether the text came cased or tokenised."""
        return Texts(self.spaced)

    @property
    def tokens(self) -> Tokens:
        return self.plain.tokens(WHITESPACE)

    @cached_property
    def keys(self) -> Array:
        return line_keys(self.spaced)


class Chunk:
    """Some whole documents, read and tokenised once for all features."""

    def __init__(self, documents: Documents, positions: Array) -> None:
        self.documents = documents
        self.positions = positions
        self.units, self.unit_of = np.unique(documents.units[positions], return_inverse=True)
        self.source = Side(self.read(documents.sources))
        self.output = Side(self.read(documents.outputs))
        self.sides = dict(zip(SIDES, (self.source, self.output), strict=True))

    @cached_property
    def pseudo_references(self) -> list[Side]:
        return [
            Side(self.read(lines)) for _, lines in sorted(self.documents.pseudo_references.items())
        ]

    def read(self, lines: Lines) -> Texts:
        return self.documents.layout.read(lines, self.positions)

    def sums(self, rows: Array) -> Array:
        """Segments' numbers, or rows of them, added up by unit."""
        if rows.ndim == 1:
            return np.bincount(self.unit_of, rows, len(self.units))
        return sum_by(self.unit_of, rows, len(self.units))

    def means(self, values: Array) -> Array:
        return np.asarray(self.sums(values) / np.bincount(self.unit_of))

    def require(self, present: Array, what: str) -> None:
        """Refuse a unit that lacks an input, unless it has no text on either side."""
        has_text = self.sums(self.source.texts.present | self.output.texts.present) > 0
        if (lacking := has_text & ~present).any():
            name = self.documents.name_of(int(self.units[lacking.argmax()]))
            raise InputError(f"The {self.documents.level} {name} has no {what}.")
