"""Arrays of statistics, into the database and out of it."""

import io
from collections.abc import Collection, Iterator
from functools import lru_cache

import numpy as np

from evalhub.core.bulk import InArray, copy_rows
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import document_numbers
from evalhub.scores.models import Score, StatisticsBlock
from scoring import Metric
from scoring.arrays import Array

SIZE = StatisticsBlock.SIZE
_BLOCKS_AT_ONCE = 500


def pack(array: Array) -> bytes:
    """Counts are kept in the narrowest type that holds them."""
    narrow = array.astype(np.min_scalar_type(int(array.max(initial=0))))
    buffer = io.BytesIO()
    np.save(buffer, narrow if np.array_equal(narrow, array) else array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes | memoryview) -> Array:
    start = 10 + int.from_bytes(data[8:10], "little")
    shape, by_column, kind = _header(bytes(data[8:start]))
    stored = np.frombuffer(data, kind, offset=start)
    return stored.reshape(shape, order="F" if by_column else "C").astype(float)


@lru_cache(maxsize=256)
def _header(text: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """`np.load` spends most of its time parsing this, and a score's blocks share theirs."""
    return np.lib.format.read_array_header_1_0(io.BytesIO(text))


class BlockWriter:
    """Cuts a score's rows, as they arrive, into blocks of a fixed size."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self.written = 0
        self.waiting: list[Array] = []

    def write(self, rows: Array, *, last: bool) -> None:
        rows = np.concatenate([*self.waiting, rows])
        ready = len(rows) if last else len(rows) - len(rows) % SIZE
        blocks = [pack(rows[start : start + SIZE]) for start in range(0, ready, SIZE)]
        numbered = ((self.score.pk, *block) for block in enumerate(blocks, self.written))
        copy_rows(StatisticsBlock, "score_id number data", numbered)
        self.written += len(blocks)
        self.waiting = [rows[ready:]]


def rows_at(score_ids: Collection[int], ranks: Array) -> dict[int, Array]:
    """Each score's rows at these places in document order, reading only the blocks they are in."""
    order = np.argsort(ranks, kind="stable")
    numbers, starts = np.unique(ranks[order] // SIZE, return_index=True)
    runs = ((rows, ranks[rows] % SIZE) for rows in np.split(order, starts[1:]))
    wanted = dict(zip(numbers.tolist(), runs, strict=False))
    found: dict[int, Array] = {}
    for score_id, number, data in _blocks(score_ids, wanted):
        block = unpack(data)
        if score_id not in found:
            found[score_id] = np.empty((len(ranks), block.shape[1]))
        rows, within = wanted[number]
        found[score_id][rows] = block[within]
    return found


def _blocks(
    score_ids: Collection[int], numbers: Collection[int]
) -> Iterator[tuple[int, int, bytes | memoryview]]:
    """A patched score has its base's blocks, but for those that it has itself."""
    blocks = StatisticsBlock.objects.filter(InArray("number", numbers))
    missing = {score_id: set(numbers) for score_id in score_ids}
    own = blocks.filter(score__in=score_ids).values_list("score", "number", "data")
    for score_id, number, data in own.iterator(_BLOCKS_AT_ONCE):
        missing[score_id].remove(number)
        yield score_id, number, data
    if patched := [score_id for score_id in missing if missing[score_id]]:
        shared = blocks.filter(score__patches__in=patched).values_list(
            "score__patches", "number", "data"
        )
        for score_id, number, data in shared.iterator(_BLOCKS_AT_ONCE):
            if number in missing[score_id]:
                yield score_id, number, data


def write_patched_blocks(score: Score, earlier: Score, ranks: Array, rows: Array) -> None:
    """The earlier score's statistics, with these rows at these places in document order.

    Only blocks that differ from the last full scoring's are stored, so history stays small.
    """
    score.base_id = earlier.base_id or earlier.pk
    score.save(update_fields=["base"])
    differing = set((ranks // SIZE).tolist())
    if earlier.base_id:
        differing.update(earlier.blocks.values_list("number", flat=True))
    patched = []
    for _, number, data in _blocks([earlier.pk], differing):
        block = unpack(data)
        inside = ranks // SIZE == number
        block[ranks[inside] % SIZE] = rows[inside]
        patched.append((score.pk, number, pack(block)))
    copy_rows(StatisticsBlock, "score_id number data", patched)


def segment_statistics(score: Score, corpus: Corpus) -> Array:
    """In the corpus's order. The last column marks the segments that have a score."""
    return rows_at([score.pk], _ranks_of_segments(corpus))[score.pk]


def segment_scores(score: Score, metric: Metric, corpus: Corpus) -> Array:
    """In the corpus's order, with NaN for a segment that has none."""
    in_document_order = []
    for start in range(0, corpus.segment_count, SIZE * _BLOCKS_AT_ONCE):
        ranks = np.arange(start, min(start + SIZE * _BLOCKS_AT_ONCE, corpus.segment_count))
        rows = rows_at([score.pk], ranks)[score.pk]
        known = (rows[:, -1] > 0) & metric.defined(rows[:, :-1])
        in_document_order.append(np.where(known, metric.segment_score(rows[:, :-1]), np.nan))
    return np.asarray(np.concatenate(in_document_order)[_ranks_of_segments(corpus)])


def _ranks_of_segments(corpus: Corpus) -> Array:
    """Each segment's place in document order."""
    return np.argsort(np.argsort(document_numbers(corpus), kind="stable"))
