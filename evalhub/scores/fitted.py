"""Scores by a fitted metric. They follow from other metrics' stored scores, and are free."""

from collections.abc import Collection, Mapping

import numpy as np
from django.db.models.functions import Length

from evalhub.core.bulk import number_columns
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.metrics.models import ProjectMetric
from evalhub.scores.given import GivenMetric, store_values
from evalhub.scores.models import Score
from evalhub.scores.statistics import segment_scores
from evalhub.systems.models import Submission
from scoring import Metric
from scoring.arrays import Array
from scoring.fitting.model import FittedModel
from scoring.stats import units


class Fitted(GivenMetric):
    description = "Predicts the judges' score from other metrics, and averages it."

    def __init__(self, row: ProjectMetric) -> None:
        super().__init__(row.name, row.fit["higher_is_better"])
        self.fit = row.fit
        self.model = FittedModel(**row.fit["model"])
        lowest, highest = self.model.label_range
        self.scale = lowest, highest
        self.digits = 2 if max(-lowest, highest) > 1 else 4

    def signature(self, nrefs: str) -> str:
        model = fingerprint(self.model)[:12]
        return f"fitted:{self.fit['label']}|from:{','.join(self.model.metrics)}|model:{model}"

    @property
    def summary(self) -> str:
        assessment = self.fit["assessment"]
        judges = "simulated judges'" if self.fit["simulated"] else "judges'"
        best = f"{assessment['best_single']}, the best single metric"
        finding = {
            True: f"On unseen documents it tells versions apart better than {best}.",
            False: f"On unseen documents it is not clearly better than {best}.",
            None: f"Too few documents were judged in two versions to test it against {best}.",
        }[assessment["is_better"]]
        sources = ", ".join(self.model.metrics)
        text = f"{self.name} predicts the {judges} {self.fit['label']} from {sources}. {finding}"
        if self.fit["left_out"]:
            text += f" Left out for lack of scores: {', '.join(self.fit['left_out'])}."
        return text

    def lacking(self, available: Collection[str]) -> list[str]:
        return [name for name in self.model.metrics if name not in available]

    def inputs(self, corpus: Corpus, of_others: Mapping[str, str]) -> str:
        texts = corpus.source_digest if corpus.has_source else corpus.fingerprint
        parts = [of_others[name] for name in self.model.metrics]
        return fingerprint(fingerprint(self.name, self.signature(""), texts, *parts), units.RULE)


def lengths_of(corpus: Corpus) -> Array:
    """In characters: of each segment's source or, in a corpus with none, of its first reference."""
    texts = corpus.segments if corpus.has_source else corpus.references.all()[0].texts
    numbers, sizes = number_columns(texts.annotate(size=Length("text")), ["number", "size"])
    lengths = np.zeros(corpus.segment_count)
    lengths[numbers.astype(int) - 1] = sizes
    return lengths


def behind(
    corpus: Corpus, metrics: Mapping[str, Fitted], inputs: Mapping[str, str]
) -> dict[int, list[Fitted]]:
    """By submission, those that it has no current score by, and all that it takes to get one."""
    if not metrics:
        return {}
    scores = Score.objects.filter(
        submission__corpus=corpus, inputs__in=inputs.values(), complete=True
    )
    current: dict[int, set[str]] = {}
    for submission, name in scores.values_list("submission", "metric"):
        current.setdefault(submission, set()).add(name)
    due = {
        submission: [
            one for name, one in metrics.items() if name not in names and not one.lacking(names)
        ]
        for submission, names in current.items()
    }
    return {submission: found for submission, found in due.items() if found}


def score(
    submission: Submission, metric: Fitted, metrics: Mapping[str, Metric], inputs: Mapping[str, str]
) -> None:
    corpus = submission.corpus
    columns = [
        segment_scores(submission.scores.get(inputs=inputs[name]), metrics[name], corpus)
        for name in metric.model.metrics
    ]
    values = metric.model.predict(np.column_stack(columns), lengths_of(corpus))
    if not np.isnan(values).all():
        testset = as_testset(corpus)
        store_values(submission, metric, inputs[metric.name], values, testset, testset.excluded)
