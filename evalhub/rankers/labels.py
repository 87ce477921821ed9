"""The true quality of a version's documents or segments, from a metric or from judges."""

import numpy as np

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import document_numbers
from evalhub.judging.analysis.pooling import tables_of
from evalhub.judging.models import Criterion
from evalhub.scores.enabled import enabled_on
from evalhub.scores.services import current_scores, metrics_for
from evalhub.scores.statistics import segment_statistics
from evalhub.scores.tasks import score_submission
from evalhub.systems.models import Submission
from scoring import InputError
from scoring.arrays import Array, sum_by
from scoring.ranking import Quality


def labels_of(corpus: Corpus) -> dict[str, str]:
    """What can be predicted for the corpus: each name, and how it is shown."""
    enabled = enabled_on(corpus)
    metrics = enabled.metrics().items()
    criteria = Criterion.objects.filter(campaign__corpus=corpus).values_list("name", flat=True)
    usable = {name: metric.label for name, metric in metrics if not enabled.lacking_text(metric)}
    return usable | {name: name for name in criteria}


def check_label(corpus: Corpus, label: str) -> None:
    if label not in (known := labels_of(corpus)):
        choices = f"Choose from: {', '.join(known)}." if known else "Add a reference or judgments."
        raise InputError(f"{corpus} has no {label} to label its documents with. {choices}")


def bring_up_to_date(submission: Submission, label: str) -> None:
    if label in metrics_for(submission.corpus):
        score_submission(lambda _: None, submission.pk)


def quality_of(submission: Submission, label: str, level: str) -> Quality:
    corpus = submission.corpus
    check_label(corpus, label)
    units = document_numbers(corpus) - 1 if level == "document" else np.arange(corpus.segment_count)
    labeller = _by_metric if label in metrics_for(corpus) else _by_judges
    return labeller(submission, label, level, units)


def _by_metric(submission: Submission, label: str, level: str, units: Array) -> Quality:
    bring_up_to_date(submission, label)
    corpus = Corpus.objects.get(pk=submission.corpus_id)
    scores = {score.metric: score for score in current_scores(corpus, [submission])}
    if label not in scores:
        raise InputError(f"{submission} has no {label} scores.")
    metric = metrics_for(corpus)[label]
    sums = sum_by(units, segment_statistics(scores[label], corpus), units.max() + 1)
    statistics = sums[:, :-1]
    scored = sums[:, -1] > 0
    values = (metric.score if level == "document" else metric.segment_score)(statistics)
    return Quality(
        np.where(scored & metric.defined(statistics), values, np.nan), statistics, metric
    )


def _by_judges(submission: Submission, label: str, level: str, units: Array) -> Quality:
    table = next(tables_of(submission.corpus, only=label), None)
    if table is None or not table.covers(submission):
        raise InputError(f"Nobody has judged the {label} of {submission}.")
    if table.protocol.whole_documents and level == "segment":
        raise InputError(f"{label} is judged on whole documents, so it cannot label segments.")
    sums = sum_by(units[table.numbers - 1], table.means(submission), units.max() + 1)
    return Quality(np.where(sums[:, 1] > 0, table.mean.score(sums), np.nan), sums, table.mean)


def is_simulated(submission: Submission, label: str) -> bool:
    corpus = submission.corpus
    return label not in metrics_for(corpus) and next(tables_of(corpus, only=label)).simulated
