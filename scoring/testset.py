"""What translations are scored against, served in batches of whole documents."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from scoring.arrays import Array, offsets_of
from scoring.errors import InputError
from scoring.options import Options
from scoring.text.languages import looks_unspaced
from scoring.text.texts import Texts, to_nfc

BLOCK_SIZE = 10
"""Where nothing marks documents, this many consecutive segments make one."""
BATCH_SIZE = 5000
T = TypeVar("T")


@runtime_checkable
class Column(Protocol):
    """Lines kept somewhere else, such as a database, and fetched a batch at a time."""

    def __len__(self) -> int: ...

    def fetch(self, positions: Array) -> list[str]: ...


Lines = Sequence[str | None] | Column
Labels = Sequence[Hashable] | Array


class Memo:
    """A place for work that several metrics, or several batches, have in common."""

    @cached_property
    def _memo(self) -> dict[Hashable, Any]:
        return {}

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = compute()
        result: T = self._memo[key]
        return result


class TestSet(Memo):
    """References, one sequence of lines each, with optional labels for every segment.

    A blank or `None` reference line is absent. A segment with no reference is left out of scores.
    So are the `excluded` positions, from 0, whose texts are all read as blank.
    """

    __test__ = False  # pytest would collect it by its name

    def __init__(
        self,
        references: Sequence[Lines],
        options: Options | None = None,
        *,
        sources: Lines | None = None,
        documents: Labels | None = None,
        domains: Labels | None = None,
        real_documents: bool = True,
        excluded: Sequence[int] | Array = (),
    ) -> None:
        columns = [*references, sources]
        if columns[0] is None or isinstance(columns[0], str):
            raise InputError("Give the references as a list, with one list of lines for each.")
        self.references = references
        self.sources = sources
        self.options = options or Options()
        self.size = len(columns[0])
        for number, lines in enumerate(references, 1):
            self.check_length(lines, f"Reference {number}")
        for name, column in {
            "sources": sources,
            "documents": documents,
            "domains": domains,
        }.items():
            if column is not None:
                self.check_length(column, f"The list of {name}")
        self.real_documents = real_documents and documents is not None
        blocks = np.arange(self.size) // BLOCK_SIZE
        self.document_names, self.documents = _numbered(blocks if documents is None else documents)
        self.domain_names, self.domains = _numbered(() if domains is None else domains)
        self.excluded = np.zeros(self.size, bool)
        self.excluded[np.asarray(excluded, np.int64)] = True
        self.needs_references = True
        self._latest: dict[int, tuple[Array, Texts]] = {}

    @cached_property
    def without_references(self) -> "TestSet":
        """What a metric that reads no reference sees. All that is not excluded is scored."""
        if not self.needs_references:
            return self
        view = copy(self)
        view.references = []
        view.needs_references = False
        view.batches = self.batches
        view.scored = ~self.excluded
        view.nrefs = "0"
        view._memo = {}
        return view

    def check_length(self, lines: Lines | Labels, name: str) -> None:
        if isinstance(lines, str):
            raise InputError(f"{name} must be a list of lines, not one string.")
        if len(lines) != self.size:
            raise InputError(
                f"{name} has {len(lines):,} lines, but the reference has {self.size:,}."
            )

    @cached_property
    def batches(self) -> list[Array]:
        """The positions of all segments, ordered by document and cut between documents."""
        order = np.argsort(self.documents, kind="stable")
        starts = offsets_of(np.bincount(self.documents))
        cuts = starts[np.searchsorted(starts, np.arange(0, self.size, BATCH_SIZE))]
        return [order[a:b] for a, b in pairwise([*cuts, self.size]) if a < b]

    def read(self, lines: Lines, positions: Array) -> Texts:
        if isinstance(lines, Column):
            chosen = lines.fetch(positions)
        else:
            chosen = [lines[position] or "" for position in positions.tolist()]
        for row in np.flatnonzero(self.excluded[positions]):
            chosen[row] = ""
        return Texts(to_nfc(chosen) if self.options.normalise else chosen)

    def read_reference(self, index: int, positions: Array) -> Texts:
        """Keeps the latest batch, so that a reference is tokenised once for all systems."""
        if index not in self._latest or self._latest[index][0] is not positions:
            self._latest[index] = positions, self.read(self.references[index], positions)
        return self._latest[index][1]

    def read_references(self, positions: Array) -> list[Texts]:
        return [self.read_reference(index, positions) for index in range(len(self.references))]

    @cached_property
    def reference_counts(self) -> Array:
        counts = np.zeros(self.size, np.int16)
        for positions in self.batches:
            counts[positions] = sum(texts.present for texts in self.read_references(positions))
        return counts

    @cached_property
    def scored(self) -> Array:
        """Which segments have a reference."""
        scored: Array = self.reference_counts > 0
        return scored

    @cached_property
    def nrefs(self) -> str:
        counts = self.reference_counts[self.scored]
        return str(counts[0]) if (counts == counts[0]).all() else "var"

    def require_language_if_unspaced(self) -> None:
        """Without the language, Chinese or Thai would be split at spaces and score about 0."""
        if self.options.language:
            return
        if self.references and looks_unspaced(self.read_reference(0, self.batches[0]).lines[:100]):
            raise InputError(
                "This text is written without spaces, so its language must pick the tokeniser. "
                "Name the target language, for example with -l en-zh."
            )


class Batch(Memo):
    """Whole documents of one system's output, beside their references.

    A costly metric is given only some of their segments.
    """

    def __init__(self, testset: TestSet, positions: Array, hypotheses: Lines) -> None:
        self.testset = testset
        self.positions = positions
        self.references = testset.read_references(positions)
        self.hypotheses = testset.read(hypotheses, positions)

    @cached_property
    def without_references(self) -> "Batch":
        view = self._copy()
        view.testset = self.testset.without_references
        view.references = []
        return view

    def only(self, rows: Sequence[int]) -> "Batch":
        """Some of its segments. Their texts are not read again, as they may have changed since."""

        def chosen(texts: Texts) -> Texts:
            return Texts([texts.lines[row] for row in rows])

        part = self._copy()
        part.positions = self.positions[list(rows)]
        part.references = [chosen(texts) for texts in self.references]
        part.hypotheses = chosen(self.hypotheses)
        if self.testset.sources is not None:
            part.sources = chosen(self.sources)
        return part

    def _copy(self) -> "Batch":
        """With its texts, and without what has been worked out from them."""
        other = Batch.__new__(Batch)
        other.testset = self.testset
        other.positions = self.positions
        other.references = self.references
        other.hypotheses = self.hypotheses
        return other

    @cached_property
    def sources(self) -> Texts:
        if self.testset.sources is None:
            raise InputError("This metric needs the source text.")
        return self.testset.read(self.testset.sources, self.positions)

    @cached_property
    def present(self) -> Array:
        """For each reference, which segments have it."""
        return np.array([reference.present for reference in self.references])

    @property
    def scored(self) -> Array:
        """Which segments count: those with any reference, unless none is needed."""
        if not self.testset.needs_references:
            return np.asarray(self.testset.scored[self.positions])
        return np.asarray(self.present.any(axis=0))


def _numbered(labels: Labels) -> tuple[list[Hashable], Array]:
    """The distinct labels, and each segment's index among them."""
    if isinstance(labels, np.ndarray):
        names, indices = np.unique(labels, return_inverse=True)
        return names.tolist(), indices
    seen: dict[Hashable, int] = {}
    indices = np.array([seen.setdefault(label, len(seen)) for label in labels], np.int64)
    return list(seen), indices
