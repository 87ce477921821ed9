"""How much more a document uses a word than the rest of the corpus does."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scoring.arrays import Array, ratio, sum_by
from scoring.options import Background
from scoring.text.texts import to_nfc
from scoring.text.tokenisers import WHITESPACE


@dataclass(frozen=True)
class Frequencies:
    ids: Array
    """Token ids, sorted."""
    counts: Array
    """For each id, its occurrences and the documents that have it."""
    total_words: int
    total_documents: int
    is_background: bool = False
    """A background table does not hold the documents that are scored."""

    def weights(self, ids: Array, in_document: Array, document_size: Array) -> Array:
        """LTV's weight for each token, given its count in a reference document of that size."""
        own = 0 if self.is_background else 1
        counts = self._look_up(ids)
        elsewhere = counts[:, 0] - own * in_document
        words_elsewhere = self.total_words - own * document_size
        other_documents = self.total_documents - own
        contrast = ratio(in_document, document_size) - ratio(elsewhere, words_elsewhere)
        rarity = (other_documents - (counts[:, 1] - own)) / (other_documents + 1 or 1)
        overall = ratio(in_document + elsewhere, document_size + words_elsewhere)
        salience = np.where(in_document > 0, ratio(contrast * rarity, overall), 0)
        return np.asarray(np.log(np.maximum(salience, np.e)))

    def _look_up(self, ids: Array) -> Array:
        if not len(self.ids):
            return np.zeros((len(ids), 2))
        rows = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        known = self.ids[rows] == ids
        return np.where(known[:, None], self.counts[rows], 0)


def from_background(background: Background, normalise: bool) -> Frequencies:
    words = list(background.words)
    tokens = WHITESPACE([word.lower() for word in (to_nfc(words) if normalise else words)])
    single = tokens.lengths == 1
    counts = np.array(list(background.words.values())).reshape(-1, 2)
    ids, counts = _merged([(tokens.ids[tokens.offsets[:-1][single]], counts[single])])
    counts[:, 1] = counts[:, 1].clip(max=background.total_documents)
    return Frequencies(ids, counts, background.total_words, background.total_documents, True)


def from_documents(batches: Iterable[tuple[Array, Array]]) -> Frequencies:
    """Count batches of token ids, each with its document's number. No document spans two."""
    tables: list[tuple[Array, Array]] = []
    total_words = total_documents = 0
    for ids, documents in batches:
        tables.append(_counted(ids, documents))
        total_words += len(ids)
        total_documents += int(np.count_nonzero(np.diff(documents, prepend=-1)))
        # Merging only when the waiting rows outnumber the merged ones keeps the work linear.
        if sum(len(table[0]) for table in tables[1:]) > len(tables[0][0]):
            tables = [_merged(tables)]
    return Frequencies(*_merged(tables), total_words, total_documents)


def _counted(ids: Array, documents: Array) -> tuple[Array, Array]:
    words, rows = np.unique(ids, return_inverse=True)
    size = max(len(words), 1)
    pairs = np.sort(documents * size + rows)
    once_a_document = pairs[np.diff(pairs, prepend=-1) != 0] % size
    return words, np.column_stack([np.bincount(rows), np.bincount(once_a_document)])


def _merged(tables: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    ids, rows = np.unique(np.concatenate([ids for ids, _ in tables]), return_inverse=True)
    return ids, sum_by(rows, np.concatenate([counts for _, counts in tables]), len(ids))
