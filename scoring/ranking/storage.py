"""A ranker as files: its arrays in one .npz, and each language model. Nothing is pickled."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from scoring.ranking.documents import SIDES
from scoring.ranking.language_model import LanguageModel
from scoring.ranking.learners import Sample
from scoring.ranking.memory import Memory
from scoring.ranking.models import PARTS, Model
from scoring.ranking.ngram_sets import NgramSets
from scoring.ranking.ranker import Ranker
from scoring.ranking.track_record import TrackRecord

FORMAT = 1
_PLAIN = ("names", "families", "sign", "learner", "trials")


def dump(ranker: Ranker, keep_model: Callable[[Path], str]) -> bytes:
    """`keep_model` stores a language model's file, and gives a name to find it by."""
    memory = ranker.memory
    model = ranker.model
    sample = ranker.sample
    groups: dict[str, Any] = {
        "ranker": (
            ranker.held_out,
            ranker.units,
            model.low,
            model.high,
            memory.sources,
            memory.origins,
        ),
        "sample": (sample.rows, sample.labels, sample.groups, sample.folds),
        "record": memory.track_record or (),
        **memory.ngrams,
        **{f"part{number}": part for number, part in enumerate(model.parts)},
    }
    about = {name: getattr(ranker, name) for name in _PLAIN} | {
        "format": FORMAT,
        "parts": [type(part).__name__ for part in model.parts],
        "language_models": {
            side: [(keep_model(one.path), one.cased) for one in models]
            for side, models in memory.language_models.items()
        },
    }
    arrays = {f"{name}.{n}": x for name, group in groups.items() for n, x in enumerate(group)}
    np.savez(file := io.BytesIO(), about=json.dumps(about), **arrays)
    return file.getvalue()


def load(data: bytes, open_model: Callable[[str, bool], LanguageModel] | None) -> Ranker:
    """Without `open_model` it loads at once, and can do all but measure new text."""
    stored = np.load(io.BytesIO(data), allow_pickle=False)
    about = json.loads(stored["about"].item())

    def group(name: str) -> list[Any]:
        return [stored[key] for key in stored.files if key.startswith(f"{name}.")]

    held_out, units, low, high, sources, origins = group("ranker")
    memory = Memory(sources, origins, {}, {}, None)
    if open_model:
        memory.ngrams = {side: NgramSets(*group(side)) for side in SIDES}
        memory.track_record = TrackRecord(*record) if (record := group("record")) else None
        for side, models in about["language_models"].items():
            memory.language_models[side] = [open_model(*one) for one in models]
    parts = [PARTS[kind](*group(f"part{n}")) for n, kind in enumerate(about["parts"])]
    return Ranker(
        **{name: about[name] for name in _PLAIN},
        model=Model(parts, low, high),
        memory=memory,
        sample=Sample(*group("sample")),
        held_out=held_out,
        units=units,
    )
