"""Draws a campaign's sample and makes its items. Every version is judged on the same sample."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from evalhub.core.bulk import number_columns
from evalhub.corpora.columns import coded_texts_at, texts_at
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import document_numbers, excluded_numbers
from evalhub.judging.models import Criterion
from evalhub.judging.protocols import Protocol
from evalhub.systems.models import Submission
from evalhub.systems.services import all_carry_codes, changed_segments
from scoring import InputError
from scoring.arrays import Array
from scoring.text import codes

CONTEXT = 2
"""Segments shown on each side. A translation's own context is one, as it limits sharing."""
LONGEST_DOCUMENT = 200
MIXED_TOGETHER = 10
"""Units whose items are shuffled together. A campaign stopped early still has whole units."""
Passage = tuple[str, str, str]
"""The text before, that to judge, and that after."""


class PlannedItem(NamedTuple):
    number: int
    document_number: int
    panels: list[list[int]]
    content: dict[str, Any]


class Sampler:
    def __init__(
        self,
        corpus: Corpus,
        submissions: Sequence[Submission],
        seed: int,
        changed_only: bool,
        among: Array | None = None,
    ) -> None:
        """`among` marks the segments to draw from, if not all."""
        self.corpus = corpus
        self.submissions = submissions
        self.seed = seed
        self.references = list(corpus.references.all())
        self.documents = document_numbers(corpus)
        self._order = np.argsort(self.documents, kind="stable")
        self._starts = np.searchsorted(
            self.documents[self._order], np.arange(1, corpus.document_count + 2)
        )
        self.changed = self._changed() if changed_only else np.ones(len(self.documents), bool)
        self.among = np.ones(len(self.documents), bool) if among is None else among.copy()
        self.among[excluded_numbers(corpus) - 1] = False
        self.shows_codes = all_carry_codes(submissions)
        self._asked = {whole: np.zeros(len(self.documents) + 1) for whole in (False, True)}

    def _changed(self) -> Array:
        return np.isin(np.arange(1, len(self.documents) + 1), changed_segments(*self.submissions))

    def _segments_of(self, document: int) -> list[int]:
        return (self._order[self._starts[document - 1] : self._starts[document]] + 1).tolist()

    def put_last(self, criteria: Sequence[Criterion]) -> None:
        """Their segments, or documents, are then drawn only when no others are left."""
        for criterion in criteria:
            whole = criterion.protocol.whole_documents
            column = "document_number" if whole else "number"
            asked = number_columns(criterion.items.values(column), [column])[0].astype(np.int64)
            self._asked[whole][asked] = 1

    def draw(self, protocol: Protocol, size: int | None) -> tuple[list[int], float]:
        """Segments or documents in random order, and the share of the corpus they come from."""
        needs_reference = protocol.shows in ("reference", "both")
        usable = self.among & self._with_reference if needs_reference else self.among
        if protocol.whole_documents:
            everything, wanted = (
                np.unique(self.documents[x]) for x in (usable, usable & self.changed)
            )
        else:
            everything, wanted = (np.flatnonzero(x) + 1 for x in (usable, usable & self.changed))
        if not len(wanted):
            raise InputError(
                f"There is nothing to judge for {protocol.name}: no segment qualifies."
            )
        # One order for all criteria, so that they share their segments.
        keys = np.random.RandomState(self.seed).random_sample(len(self.documents) + 1)
        keys += self._asked[protocol.whole_documents]
        shuffled = wanted[np.argsort(keys[wanted])]
        if size and protocol.whole_documents:
            size = int(np.searchsorted(np.diff(self._starts)[shuffled - 1].cumsum(), size)) + 1
        return shuffled[:size].tolist(), len(wanted) / len(everything)

    @cached_property
    def _with_reference(self) -> Array:
        found = np.zeros(len(self.documents), bool)
        for reference in self.references:
            numbers = reference.texts.filter(text__regex=r"\S").values("number")
            found[number_columns(numbers, ["number"])[0].astype(np.int64) - 1] = True
        return found

    def drafts(self, protocol: Protocol, units: list[int]) -> Iterator[PlannedItem]:
        shuffler = random.Random(f"{self.seed} {protocol.name}")
        for start in range(0, len(units), 50 * MIXED_TOGETHER):
            windows = [
                self._window(protocol, unit) for unit in units[start : start + 50 * MIXED_TOGETHER]
            ]
            texts = self._texts(sorted({n for window in windows for part in window for n in part}))
            for at in range(0, len(windows), MIXED_TOGETHER):
                group = windows[at : at + MIXED_TOGETHER]
                drafts = [
                    d for window in group for d in self._drafts(protocol, window, texts, shuffler)
                ]
                yield from shuffler.sample(drafts, len(drafts))

    def _window(self, protocol: Protocol, unit: int) -> list[list[int]]:
        """The segments before, those to judge, and those after."""
        if protocol.whole_documents:
            if len(segments := self._segments_of(unit)) > LONGEST_DOCUMENT:
                raise InputError(
                    f"Document {unit} has {len(segments):,} segments, and {protocol.name} shows "
                    f"whole documents of {LONGEST_DOCUMENT} at most."
                )
            return [[], segments, []]
        segments = self._segments_of(self.documents[unit - 1])
        reach = 1 if protocol.shows == "nothing" else CONTEXT
        place = segments.index(unit)
        return [
            segments[max(place - reach, 0) : place],
            [unit],
            segments[place + 1 : place + 1 + reach],
        ]

    def _texts(self, numbers: list[int]) -> dict[Any, dict[int, str]]:
        def column(rows: Any) -> dict[int, str]:
            read = coded_texts_at if self.shows_codes else texts_at
            return dict(zip(numbers, read(rows.all(), numbers), strict=True))

        references = [column(reference.texts) for reference in reversed(self.references)]
        first_given = {n: text for found in references for n, text in found.items() if text.strip()}
        outputs = {submission.pk: column(submission.texts) for submission in self.submissions}
        return {"source": column(self.corpus.segments), "reference": first_given, **outputs}

    def _drafts(
        self,
        protocol: Protocol,
        window: list[list[int]],
        texts: dict[Any, dict[int, str]],
        shuffler: random.Random,
    ) -> Iterator[PlannedItem]:
        def passage(column: Any, context: bool) -> Passage:
            parts = window if context else [[], window[1], []]
            before, judged, after = ([texts[column].get(n, "") for n in part] for part in parts)
            return "\n".join(before), codes.joined(judged, "\n"), "\n".join(after)

        sides = [side for side in ("source", "reference") if protocol.shows in (side, "both")]
        guides = {side: passage(side, context=True) for side in sides}
        # Versions share a panel when all that the judge would see of them is the same.
        panels: dict[tuple[Passage, str], list[int]] = {}
        for submission in self.submissions:
            seen = passage(submission.pk, context=not sides)
            panels.setdefault((seen, codes.shown(seen[1])), []).append(submission.pk)
        distinct = shuffler.sample(list(panels), len(panels))
        if protocol.whole_documents:
            together = len(distinct)
        elif protocol.widget == "pair":
            together = 2
        else:
            together = 1
        number = window[1][0]
        for shown in combinations(distinct, min(together, len(distinct))):
            content = _content(guides, [seen for seen, _ in shown])
            yield PlannedItem(
                number, int(self.documents[number - 1]), [panels[one] for one in shown], content
            )


def _content(guides: dict[str, Passage], translations: list[Passage]) -> dict[str, Any]:
    content: dict[str, Any] = {**guides, "translations": translations}
    of_guides = codes.markers_by_name({side: text for side, (_, text, _) in guides.items()})
    of_translations = [codes.markers_of(text) for _, text, _ in translations]
    if of_guides or any(of_translations):
        content["codes"] = {**of_guides, "translations": of_translations}
    return content
