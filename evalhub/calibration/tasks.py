"""The calibration job: stored scores and judgments in, one study out."""

from typing import Any

import numpy as np

from evalhub.calibration.models import Calibration
from evalhub.calibration.services import inputs_of
from evalhub.corpora.columns import at_numbers
from evalhub.corpora.models import Corpus
from evalhub.jobs.locks import held
from evalhub.jobs.runner import Progress, still_there
from evalhub.judging.results import Table, tables_of
from evalhub.scores.models import Total
from evalhub.scores.services import current_inputs, current_scores, metrics_for
from evalhub.scores.statistics import rows_at
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring.arrays import Array, sum_by
from scoring.stats import study as studies
from scoring.stats.correlation import fitted_line


def calibrate(report: Progress, corpus: int) -> None:
    found = still_there(Corpus, corpus)
    with held("calibration", corpus):
        inputs, study, tables = inputs_of(found), studies.empty_study(), tables_of(found)
        extras: dict[str, Any] = {"points": {}, "maps": {}, "simulated": []}
        for number, (name, table) in enumerate(tables.items(), 1):
            if (criterion := _Criterion(found, table)).metrics:
                criterion.add_to(name, study, extras)
            report(number / len(tables))
        Calibration.objects.update_or_create(
            corpus=found, defaults={"inputs": inputs, "result": {**study, **extras}}
        )


class _Criterion:
    """One criterion's judgments beside the metrics' scores of the same texts."""

    def __init__(self, corpus: Corpus, table: Table) -> None:
        self.corpus, self.table = corpus, table
        references = set(corpus.references.values_list("digest", flat=True))
        # A reference matches itself perfectly, which says nothing about any metric.
        self.submissions = [
            one
            for one in submissions_of(corpus)
            if table.covers(one) and not (one.version.system.is_human and one.digest in references)
        ]
        self.scores = {
            (s.metric, s.submission_id): s.pk for s in current_scores(corpus, self.submissions)
        }
        scored = {name for name, _ in self.scores}
        self.metrics = {
            name: metric for name, metric in metrics_for(corpus).items() if name in scored
        }
        self.sign = 1 if table.mean.higher_is_better else -1

    def add_to(self, name: str, study: studies.Study, extras: dict[str, Any]) -> None:
        levels, names = self._levels(), [str(one.version) for one in self.submissions]
        humans = np.array([one.version.system.is_human for one in self.submissions])
        studies.add_criterion(study, name, levels, names, humans)
        human = self.sign * levels["system"].human[0]
        values = {n: self._oriented(n, table[0]) for n, table in levels["system"].metrics.items()}
        extras["simulated"] += [name] * self.table.simulated
        extras["points"][name] = [
            {
                "version": version,
                "human": bool(humans[at]),
                "judged": float(human[at]),
                "scores": {n: float(row[at]) for n, row in values.items() if not np.isnan(row[at])},
            }
            for at, version in enumerate(names)
        ]
        metric = study["recommended"][name]["metric"]
        line = fitted_line(values[metric][~humans], human[~humans]) if metric else None
        if metric and line and line.error < line.baseline_error:
            fitted_on, protocol = values[metric][~humans], self.table.ratings.protocol
            extras["maps"][name] = line._asdict() | {
                "metric": metric,
                "inputs": current_inputs(self.corpus)[metric],
                "judged": [one.pk for one in self.submissions],
                "fitted_from": [float(np.nanmin(fitted_on)), float(np.nanmax(fitted_on))],
                "scale": [protocol.low, protocol.high],
            }

    def _oriented(self, metric: str, values: Array) -> Array:
        return values if self.metrics[metric].higher_is_better else -values

    def _levels(self) -> dict[str, studies.Scores]:
        """The coarsest first. A document's metric score is over its judged segments."""
        table, whole = self.table, self.table.ratings.protocol.whole_documents
        means = [table.means(one) for one in self.submissions]
        ranks, units = self._ranks(whole)
        rows = rows_at(list(self.scores.values()), ranks)
        documents = np.unique(table.documents, return_inverse=True)[1]
        levels = {
            "system": self._system_level(means),
            "document": self._level(means, rows, units, documents, False),
        }
        if not whole:
            levels["segment"] = self._level(means, rows, units, np.arange(len(documents)), True)
        return levels

    def _ranks(self, whole: bool) -> tuple[Array, Array]:
        """Where the judged units' segments are in document order, and the unit of each."""
        stored = at_numbers(self.corpus.documents.all(), np.unique(self.table.documents).tolist())
        documents = {document.number: document for document in stored}
        owners = [documents[number] for number in self.table.documents.tolist()]
        if whole:
            runs = [np.arange(one.offset, one.offset + one.size) for one in owners]
            return np.concatenate(runs), np.repeat(np.arange(len(runs)), [len(run) for run in runs])
        segments = at_numbers(self.corpus.segments.order_by("number"), self.table.numbers.tolist())
        places = list(segments.values_list("place", flat=True))
        return np.add([one.offset for one in owners], places), np.arange(len(owners))

    def _system_level(self, means: list[Array]) -> studies.Scores:
        totals = Total.objects.filter(score__in=self.scores.values(), domain="")
        values = dict(totals.values_list("score", "value"))
        human = np.array([[self.table.mean.score(table.sum(axis=0)) for table in means]])
        metrics = {
            name: np.array(
                [
                    [
                        values.get(self.scores.get((name, one.pk), 0), np.nan)
                        for one in self.submissions
                    ]
                ]
            )
            for name in self.metrics
        }
        return studies.Scores(
            self.sign * human, {n: self._oriented(n, t) for n, t in metrics.items()}
        )

    def _level(
        self,
        means: list[Array],
        rows: dict[int, Array],
        units: Array,
        groups: Array,
        of_segments: bool,
    ) -> studies.Scores:
        count = int(groups.max()) + 1
        sums = [sum_by(groups, table, count) for table in means]
        human = np.column_stack(
            [np.where(s[:, 1] > 0, self.table.mean.score(s), np.nan) for s in sums]
        )

        def column(name: str, submission: Submission, judged: Array) -> Array:
            if (name, submission.pk) not in self.scores:
                return np.full(count, np.nan)
            metric = self.metrics[name]
            totals = sum_by(
                groups[units], rows[self.scores[name, submission.pk]] * judged[units, 1:], count
            )
            values = (metric.segment_score if of_segments else metric.score)(totals[:, :-1])
            return np.where((totals[:, -1] > 0) & metric.defined(totals[:, :-1]), values, np.nan)

        pairs = list(zip(self.submissions, means, strict=True))
        metrics = {
            name: np.column_stack([column(name, *pair) for pair in pairs]) for name in self.metrics
        }
        return studies.Scores(
            self.sign * human, {n: self._oriented(n, t) for n, t in metrics.items()}
        )
