"""Whether a retrained ranker takes over from the one in use."""

import numpy as np

from evalhub.rankers import files
from evalhub.rankers.inputs import Inputs
from evalhub.rankers.models import Ranker
from evalhub.rankers.training import Plan
from scoring import ranking
from scoring.arrays import Array

_LEAST_GAIN = 0.005
"""In correlation. Less is not worth moving every threshold for."""


def contest(holder: Ranker, challenger: ranking.Ranker, plan: Plan) -> tuple[bool, str]:
    """Both predict the challenger's training documents, each without having learnt from them."""
    sample = challenger.sample
    theirs = np.concatenate([_unflattered(holder, one) for one in plan.inputs])[challenger.units]
    old = sample.correlation(theirs)
    new = sample.correlation(challenger.held_out)
    figures = f"correlation with the label {new:.3f} against {old:.3f}"
    better = new > old + _LEAST_GAIN and sample.prefers(challenger.held_out, theirs)
    outcome = "Took over from" if better else "Did not clearly beat"
    return better, f"{outcome} {holder} on {len(theirs):,} held-out {holder.level}s: {figures}."


def _unflattered(holder: Ranker, inputs: Inputs) -> Array:
    model = files.loaded(holder)
    return model.predict_held_out(Inputs.for_ranker(holder, inputs.submission).documents())
