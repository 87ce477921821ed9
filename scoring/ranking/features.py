"""The features of Soricut and Echihabi (2010), by family, and EvalHub's own."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np

from scoring.arrays import Array, ratio
from scoring.checks.untranslated import is_mostly_copied
from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.bleu import Bleu
from scoring.metrics.chrf import Chrf
from scoring.options import Options
from scoring.ranking.documents import Chunk, Side, spaced
from scoring.ranking.memory import COVERED, GOOD, POOR, Memory
from scoring.ranking.ngram_sets import ORDERS
from scoring.testset import Batch
from scoring.text.kinds import ALONE, SPACE, WORD
from scoring.text.matching import ngram_counts, ngram_matches
from scoring.text.texts import Texts
from scoring.text.tokenisers import CHARACTERS, Tokeniser

Named = tuple[str, str, Array]
"""A feature's family, its name, and its value for each unit."""
EMPTY = 1
MOSTLY_COPIED = 2
FAULTS = {EMPTY: "Part of it has no translation.", MOSTLY_COPIED: "It copies its source."}
_LETTERS = Tokeniser(lambda c: WORD if unicodedata.category(c)[0] in "LM" else SPACE)
_CAPITALS = Tokeniser(lambda c: ALONE if c.isupper() else SPACE)
_MARKS = {
    "numbers": Tokeniser(lambda c: WORD if c.isdigit() else SPACE),
    "punctuation": Tokeniser(lambda c: ALONE if unicodedata.category(c)[0] == "P" else SPACE),
}


@dataclass(frozen=True)
class FeatureTable:
    """A row for each document and a column for each feature."""

    names: list[str]
    families: list[str]
    values: Array
    words: Array
    """Each document's output length."""
    seen: Array
    """Which documents the ranker's own text includes."""
    faults: Array
    """A key of `FAULTS` for a document that cannot be published whatever its features, else 0."""

    def at(self, rows: Array) -> "FeatureTable":
        kept = {name: getattr(self, name)[rows] for name in ("values", "words", "seen", "faults")}
        return replace(self, **kept)

    def only(self, names: list[str]) -> "FeatureTable":
        if lacking := [name for name in names if name not in self.names]:
            raise InputError(
                f"The ranker uses the feature {lacking[0]!r}, and its input is missing."
            )
        kept = [self.names.index(name) for name in names]
        families = [self.families[at] for at in kept]
        return replace(self, names=names, families=families, values=self.values[:, kept])

    @classmethod
    def joined(cls, parts: Iterable[tuple[Array, "FeatureTable"]]) -> "FeatureTable":
        """From tables with the numbers of their rows."""
        rows, tables = zip(*parts, strict=True)
        arrays = zip(*((t.values, t.words, t.seen, t.faults) for t in tables), strict=True)
        whole = cls(tables[0].names, tables[0].families, *map(np.concatenate, arrays))
        return whole.at(np.argsort(np.concatenate(rows)))


def measure(chunk: Chunk, memory: Memory) -> FeatureTable:
    chunk.require(chunk.sums(chunk.source.texts.present) > 0, "source text")
    halves, seen = memory.locate(chunk)
    found = [
        *_lengths(chunk),
        *_perplexities(chunk, memory, halves),
        *_agreement(chunk),
        *_round_trip(chunk),
        *_ngram_overlap(chunk, memory, halves),
        *_track_record(chunk, memory, halves),
        *_surface(chunk),
        *_imported(chunk),
    ]
    families, names, columns = map(list, zip(*found, strict=True))
    words = chunk.sums(chunk.output.tokens.lengths)
    return FeatureTable(names, families, np.column_stack(columns), words, seen, _faults(chunk))


def _lengths(chunk: Chunk) -> Iterator[Named]:
    for side, text in chunk.sides.items():
        yield "length", f"{side} length (log)", np.log1p(chunk.sums(text.tokens.lengths))


def _perplexities(chunk: Chunk, memory: Memory, halves: Array) -> Iterator[Named]:
    for side, text in chunk.sides.items():
        models = memory.language_models[side]
        logs = np.empty(len(halves))
        for half, model in enumerate(models):
            mine = halves % len(models) == half
            lines = spaced(text.texts.lines, lowercase=False) if model.cased else text.spaced
            logs[mine] = model.log_probabilities(list(compress(lines, mine)))
        tokens = chunk.sums(text.tokens.lengths + 1)
        yield "perplexity", f"{side} perplexity (log)", -chunk.sums(logs) / tokens


class _Pair(Batch):
    """Text against a stand-in for its reference."""

    def __init__(self, hypotheses: Texts, reference: Texts) -> None:
        self.hypotheses = hypotheses
        self.references = [reference]


def _similarity(chunk: Chunk, metric: Metric, text: Texts, other: Texts) -> Array:
    """For each unit, over the segments that the other text has; NaN if it has none."""
    statistics = metric.statistics(_Pair(text, other)) * other.present[:, None]
    return np.where(
        chunk.sums(other.present) > 0, metric.segment_score(chunk.sums(statistics)), np.nan
    )


def _agreement(chunk: Chunk) -> Iterator[Named]:
    if not (others := [other.texts for other in chunk.pseudo_references]):
        return
    available = chunk.sums(np.any([other.present for other in others], axis=0)) > 0
    chunk.require(
        available, f"pseudo-reference from {' or '.join(chunk.documents.pseudo_references)}"
    )
    options = chunk.documents.layout.options
    named = {}
    for metric in (bleu := Bleu(options), Chrf(options)):
        name = f"{metric.label} against other systems"
        scores = np.ma.masked_invalid(
            [_similarity(chunk, metric, chunk.output.texts, x) for x in others]
        )
        named[name] = scores.mean(axis=0)
        if len(others) > 1:
            named |= {f"{name}, lowest": scores.min(axis=0), f"{name}, highest": scores.max(axis=0)}
    if len(others) > 1:
        ring = [_similarity(chunk, bleu, *pair) for pair in pairwise([*others, others[0]])]
        named["BLEU among other systems"] = np.ma.masked_invalid(ring).mean(axis=0)
    yield from (("pseudo-reference", name, values.filled(0)) for name, values in named.items())


def _round_trip(chunk: Chunk) -> Iterator[Named]:
    if (lines := chunk.documents.back_translation) is None:
        return
    source = chunk.source.plain
    back = Side(chunk.read(lines)).plain
    nothing_to_translate = chunk.sums(chunk.output.texts.present) == 0
    chunk.require((chunk.sums(back.present) > 0) | nothing_to_translate, "back-translation")
    for metric in (Bleu(Options(tokeniser="none")), Chrf()):
        values = np.nan_to_num(_similarity(chunk, metric, source, back))
        yield "back-translation", f"{metric.label} against the back-translation", values


def _track_record(chunk: Chunk, memory: Memory, halves: Array) -> Iterator[Named]:
    if memory.track_record:
        yield from (("track record", *one) for one in memory.track_record.features(chunk, halves))


def _ngram_overlap(chunk: Chunk, memory: Memory, halves: Array) -> Iterator[Named]:
    wanted = np.array([[COVERED], [GOOD], [POOR]], np.uint8) << halves
    for side, text in chunk.sides.items():
        offered = chunk.sums(ngram_counts(text.tokens, ORDERS))
        covered, good, poor = map(chunk.sums, memory.ngrams[side].matches(text.tokens, wanted))
        yield "examples", f"{side} likeness to good examples", _mean_precision(good, offered)
        yield "examples", f"{side} likeness to poor examples", _mean_precision(poor, offered)
        unknown = offered[:, 0] - covered[:, 0]
        yield "coverage", f"{side} unknown words (log)", np.log1p(unknown)
        yield "coverage", f"{side} share of unknown words", ratio(unknown, offered[:, 0])
        yield "coverage", f"{side} n-gram coverage", _mean_precision(covered, offered)


def _mean_precision(found: Array, offered: Array) -> Array:
    """Geometric, and smoothed, so that one order with no match does not make it 0."""
    return np.asarray(100 * np.exp(np.log((found + 0.5) / (offered + 1)).mean(axis=1)))


def _surface(chunk: Chunk) -> Iterator[Named]:
    named: dict[str, Array] = {}
    for side in chunk.sides:
        named |= {f"{side} {name}": values for name, values in _style(chunk, side).items()}
    source, output = (np.log1p(s.plain.tokens(CHARACTERS).lengths) for s in chunk.sides.values())
    words = [chunk.sums(text.tokens.lengths) for text in chunk.sides.values()]
    capitals = chunk.sums(chunk.source.texts.tokens(_CAPITALS).lengths)
    named["source capitals a word"] = ratio(capitals, words[0])
    named["length ratio in words (log)"] = np.log1p(words[1]) - np.log1p(words[0])
    named["length ratio in characters (log)"] = chunk.means(output - source)
    named["length mismatch of segments"] = chunk.means(np.abs(output - source))
    named["share of words copied from the source"] = ratio(*_copied(chunk))
    overlap = _similarity(chunk, Chrf(), chunk.output.plain, chunk.source.plain)
    named["chrF against the source"] = np.nan_to_num(overlap)
    for name in ("numbers", "punctuation"):
        given, kept = (text.plain.tokens(_MARKS[name]) for text in chunk.sides.values())
        differing = given.lengths + kept.lengths - 2 * ngram_matches(kept, [given], 1)[:, 0]
        named[f"{name} changed in translation"] = ratio(chunk.sums(differing), words[0])
    return (("surface", name, values) for name, values in named.items())


def _style(chunk: Chunk, side: str) -> dict[str, Array]:
    texts = chunk.sides[side].plain
    tokens = chunk.sides[side].tokens
    words = chunk.sums(tokens.lengths)
    units = np.repeat(chunk.unit_of, tokens.lengths)
    distinct = np.unique(tokens.ids + units.astype(np.uint64), return_index=True)[1]
    return {
        "segment length (log)": chunk.means(np.log1p(tokens.lengths)),
        "word length": ratio(chunk.sums(texts.tokens(CHARACTERS).lengths), words),
        "variety of words": ratio(np.bincount(units[distinct], minlength=len(words)), words),
        **{
            f"{name} a word": ratio(chunk.sums(texts.tokens(marks).lengths), words)
            for name, marks in _MARKS.items()
        },
    }


def _copied(chunk: Chunk) -> tuple[Array, Array]:
    """The output's words that its source has too, and all its words."""
    source, output = (text.plain.tokens(_LETTERS) for text in chunk.sides.values())
    return chunk.sums(ngram_matches(output, [source], 1)[:, 0]), chunk.sums(output.lengths)


def _imported(chunk: Chunk) -> Iterator[Named]:
    for name, column in chunk.documents.columns.items():
        values = chunk.means(column[chunk.positions])
        chunk.require(np.isfinite(values), f"value for {name}")
        yield "imported", name, np.nan_to_num(values)


def _faults(chunk: Chunk) -> Array:
    """Faults too rare in training data for any learner to have met them."""
    dropped = chunk.source.texts.present & ~chunk.output.texts.present
    empty = (chunk.sums(dropped) > 0) | (chunk.sums(chunk.output.texts.present) == 0)
    return np.select([empty, is_mostly_copied(*_copied(chunk))], [EMPTY, MOSTLY_COPIED])
