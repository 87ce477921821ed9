"""Ranks a few documents at once, with a ranker that stays loaded. Nothing is stored."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from evalhub.rankers import decisions, files, rankings
from evalhub.rankers.models import Ranker
from evalhub.rankers.recipes import ALL
from scoring import InputError, Options
from scoring.ranking import Documents
from scoring.ranking.features import FAULTS

MAX_SEGMENTS = 5000


class Answer(TypedDict):
    ranker: str
    threshold: float | None
    decision: str
    notes: list[str]
    documents: list[rankings.Ranked]


def rank(ranker: Ranker, given: Sequence[dict[str, Any]], rule: decisions.Rule) -> Answer:
    """In the order given. Each has a `source` and a `translation`, as lists of segments."""
    names = [one.get("name") or str(number) for number, one in enumerate(given, 1)]
    documents = _documents(ranker, given, names)
    model = files.loaded(ranker)
    table = model.measure(documents)
    predicted = model.predict(table)
    shifts = model.shifts(table.values)
    threshold, decision = decisions.decide(ranker, rule, None, bool(shifts))
    lowest = np.inf if threshold is None else ranker.sign * threshold
    ranks = np.argsort(np.lexsort((-ranker.sign * predicted, table.faults))) + 1
    owners = dict(zip(documents.units.tolist(), documents.layout.documents.tolist(), strict=True))
    notes = [rankings.unusual(shifts)] if shifts else []
    if rule.quality is not None and rule.evaluation is None:
        notes += rankings.doubts_about_training(ranker)
    return {
        "ranker": str(ranker),
        "threshold": threshold,
        "decision": decision,
        "notes": notes,
        "documents": [
            {
                "document": names[owners[at]],
                "number": at + 1,
                "predicted": float(predicted[at]),
                "rank": int(ranks[at]),
                "accepted": bool(not table.faults[at] and ranker.sign * predicted[at] >= lowest),
                "fault": FAULTS.get(table.faults[at]),
                "seen": bool(table.seen[at]),
                "why": [] if table.faults[at] else why,
            }
            for at, why in enumerate(model.explain(table.values))
        ],
    }


def _documents(ranker: Ranker, given: Sequence[dict[str, Any]], names: list[str]) -> Documents:
    sizes = [len(one["source"]) for one in given]
    if sum(sizes) > MAX_SEGMENTS:
        raise InputError(f"One call ranks {MAX_SEGMENTS:,} segments at most. Make a ranking.")

    def column(field: str, key: str = "") -> list[Any]:
        parts = [one.get(field, {}).get(key) if key else one.get(field) for one in given]
        for name, part, size in zip(names, parts, sizes, strict=True):
            if part is None or len(part) != size:
                wanted = f"{field}.{key}" if key else field
                raise InputError(f"The document {name!r} needs {wanted} for its {size} segments.")
        return [value for part in parts for value in part or ()]

    systems = ranker.recipe["pseudo_references"]
    if ALL in systems:
        systems = sorted({name for one in given for name in one.get("pseudo_references", ())})
    round_trip = "back-translation" in ranker.summary["families"]
    numbered = [f"{name!r} (number {n})" for n, name in enumerate(names, 1)]
    return Documents(
        column("source"),
        column("translation"),
        documents=np.repeat(numbered, sizes).tolist(),
        pseudo_references={name: column("pseudo_references", name) for name in systems},
        back_translation=column("back_translation") if round_trip else None,
        columns={name: column("features", name) for name in ranker.summary["columns"]},
        level=ranker.level,
        options=Options(ranker.target_language),
    )
