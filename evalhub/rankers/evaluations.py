"""Whether a stored evaluation still holds."""

from evalhub.core.fingerprints import fingerprint
from evalhub.judging.analysis.results import state_of
from evalhub.rankers.inputs import Inputs
from evalhub.rankers.models import Evaluation, Ranker
from evalhub.scores.services import current_scores, metrics_for
from evalhub.systems.models import Submission
from scoring import InputError

STALE = "Its references, labels or inputs have changed since. Evaluate it again."


def inputs_of(ranker: Ranker, submission: Submission) -> str:
    """No name is part of it, so renaming leaves an evaluation current."""
    corpus = submission.corpus
    label = ranker.recipe["label"]
    if metric := metrics_for(corpus).get(label):
        scores = [one.pk for one in current_scores(corpus, [submission]) if one.metric == label]
        labels: object = scores, metric.higher_is_better
    else:
        labels = state_of(corpus).answers
    return fingerprint(Inputs.for_ranker(ranker, submission).fingerprint, labels)


def is_current(evaluation: Evaluation) -> bool:
    try:
        return evaluation.inputs == inputs_of(evaluation.ranker, evaluation.submission)
    except InputError:  # something that it read has been deleted
        return False
