"""The segments that changed, worst first."""

from typing import TypedDict

import numpy as np

from evalhub.comparing.texts import Texts
from scoring import InputError
from scoring.comparison.faults import FAULTS
from scoring.comparison.wording import Piece, differences

SHOWN = ("changed", "worse", "better", *FAULTS)


class ChangedSegment(TypedDict):
    number: int
    document_number: int
    document: str
    domain: str
    source: str
    reference: str
    old: list[Piece]
    new: list[Piece]
    old_score: float | None
    new_score: float | None
    faults: list[str]


def matching_rows(
    texts: Texts, show: str = "changed", search: str = "", domain: str = ""
) -> list[int]:
    """A fault lists every segment of the new version that has it, changed or not."""
    if show not in SHOWN:
        raise InputError(f"Segments can be shown as: {', '.join(SHOWN)}.")
    rows = (
        [row for row, found in enumerate(texts.faults[1]) if show in found]
        if show in FAULTS
        else texts.changed
    )
    if sign := {"worse": -1, "better": 1}.get(show):
        rows = [row for row in rows if sign * texts.gains[row] > 1e-9]
    if domain:
        rows = [row for row in rows if texts.documents[texts.owners[row]].domain == domain]
    if wanted := search.strip().casefold():
        columns = (texts.sources, texts.references, *texts.outputs)
        rows = [row for row in rows if any(wanted in column[row].casefold() for column in columns)]
    return sorted(rows, key=texts.gains.__getitem__, reverse=show == "better")


def described(texts: Texts, row: int) -> ChangedSegment:
    old, new = differences(texts.outputs[0][row], texts.outputs[1][row])
    before, after = (
        None if np.isnan(score) else float(score) for score in texts.segment_scores[:, row]
    )
    document = texts.documents[texts.owners[row]]
    return {
        "number": texts.numbers[row],
        "document_number": document.number,
        "document": document.name,
        "domain": document.domain,
        "source": texts.sources[row],
        "reference": texts.references[row],
        "old": old,
        "new": new,
        "old_score": before,
        "new_score": after,
        "faults": texts.faults[1][row],
    }
