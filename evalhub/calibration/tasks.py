"""The calibration job: stored scores and judgments in, one study out."""

from typing import Any

import numpy as np

from evalhub.calibration.models import Calibration
from evalhub.calibration.services import informative_submissions, inputs_of
from evalhub.core.locks import advisory_lock
from evalhub.corpora.columns import at_numbers
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.judging.analysis.pooling import tables_of
from evalhub.judging.analysis.tables import RatingTable
from evalhub.judging.models import Criterion
from evalhub.scores.fitted import Fitted
from evalhub.scores.models import Total
from evalhub.scores.services import current_inputs, current_scores, metrics_for
from evalhub.scores.statistics import rows_at
from evalhub.systems.models import Submission
from scoring.arrays import Array, sum_by
from scoring.stats import study as studies
from scoring.stats.correlation import fitted_line

MOST_UNITS = 20_000
"""Of more judged segments, the levels below the system's take a sample. Ranks cannot be summed."""


def calibrate(report: Progress, corpus: int) -> None:
    found = get_or_fail(Corpus, corpus)
    with advisory_lock("calibration", corpus):
        inputs = inputs_of(found)
        study = studies.empty_study()
        extras: dict[str, Any] = {"points": {}, "maps": {}, "simulated": [], "sampled": {}}
        names = Criterion.objects.filter(campaign__corpus=found).values("name").distinct().count()
        judgments = {}
        for number, table in enumerate(tables_of(found), 1):
            if (criterion := _Criterion(found, table)).metrics:
                criterion.add_to(table.name, study, extras)
                if study["recommended"][table.name]["metric"] and not table.simulated:
                    judgments[table.name] = sum(table.sizes.values())
            report(number / names)
        if judgments:
            most_judged = max(judgments, key=judgments.__getitem__)
            metric = study["recommended"][most_judged]["metric"]
            extras["leading"] = {"criterion": most_judged, "metric": metric}
        Calibration.objects.update_or_create(
            corpus=found, defaults={"inputs": inputs, "result": {**study, **extras}}
        )


class _Criterion:
    """One criterion's judgments beside the metrics' scores of the same texts."""

    def __init__(self, corpus: Corpus, table: RatingTable) -> None:
        self.corpus = corpus
        self.table = table
        self.submissions = informative_submissions(table)
        known = {
            name: metric
            for name, metric in metrics_for(corpus).items()
            # A metric would flatter itself on the judgments that it was fitted to.
            if not (isinstance(metric, Fitted) and corpus.pk in metric.fit["on"])
        }
        self.scores = {
            (score.metric, score.submission_id): score.pk
            for score in current_scores(corpus, self.submissions)
            if score.metric in known
        }
        scored = {name for name, _ in self.scores}
        self.metrics = {name: metric for name, metric in known.items() if name in scored}
        self.sign = 1 if table.mean.higher_is_better else -1
        self.sample = _sample(table.documents)

    def add_to(self, name: str, study: studies.Study, extras: dict[str, Any]) -> None:
        levels = self._levels()
        names = [str(one.version) for one in self.submissions]
        humans = np.array([one.version.system.is_human for one in self.submissions])
        studies.add_criterion(study, name, levels, names, humans)
        human = self.sign * levels["system"].human[0]
        values = {n: self._oriented(n, table[0]) for n, table in levels["system"].metrics.items()}
        if self.table.simulated:
            extras["simulated"].append(name)
        if len(self.sample) < len(self.table.numbers):
            extras["sampled"][name] = len(self.sample)
        extras["points"][name] = [
            {
                "submission": self.submissions[at].pk,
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
            fitted_on = values[metric][~humans]
            protocol = self.table.protocol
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
        table = self.table
        whole = table.protocol.whole_documents
        means = [table.means(one)[self.sample] for one in self.submissions]
        documents = np.unique(table.documents[self.sample], return_inverse=True)[1]
        groups = {"document": documents}
        if not whole:
            groups["segment"] = np.arange(len(documents))
        ranks, units = self._ranks(whole)
        columns = [
            self._columns(one, judged, ranks, units, groups)
            for one, judged in zip(self.submissions, means, strict=True)
        ]
        levels = {"system": self._system_level()}
        for level, members in groups.items():
            sums = [sum_by(members, judged, members.max() + 1) for judged in means]
            human = [np.where(s[:, 1] > 0, table.mean.score(s), np.nan) for s in sums]
            unscored = np.full(len(human[0]), np.nan)
            metrics = {n: [c.get((level, n), unscored) for c in columns] for n in self.metrics}
            levels[level] = self._scores(human, metrics)
        return levels

    def _scores(self, human: list[Any], metrics: dict[str, list[Any]]) -> studies.Scores:
        """From a column for each submission."""
        oriented = {name: self._oriented(name, np.column_stack(x)) for name, x in metrics.items()}
        return studies.Scores(self.sign * np.column_stack(human), oriented)

    def _ranks(self, whole: bool) -> tuple[Array, Array]:
        """Where the judged units' segments are in document order, and the unit of each."""
        numbers = self.table.numbers[self.sample].tolist()
        owned_by = self.table.documents[self.sample].tolist()
        stored = at_numbers(self.corpus.documents.all(), list(set(owned_by)))
        documents = {document.number: document for document in stored}
        owners = [documents[number] for number in owned_by]
        if whole:
            runs = [np.arange(one.offset, one.offset + one.size) for one in owners]
            return np.concatenate(runs), np.repeat(np.arange(len(runs)), [len(run) for run in runs])
        segments = at_numbers(self.corpus.segments.order_by("number"), numbers)
        places = list(segments.values_list("place", flat=True))
        return np.add([one.offset for one in owners], places), np.arange(len(owners))

    def _system_level(self) -> studies.Scores:
        totals = Total.objects.filter(score__in=self.scores.values(), domain="")
        values = dict(totals.values_list("score", "value"))
        human = [self.table.estimate(one).mean for one in self.submissions]
        metrics = {
            name: [values.get(self.scores.get((name, x.pk), 0), np.nan) for x in self.submissions]
            for name in self.metrics
        }
        return self._scores(human, metrics)

    def _columns(
        self,
        submission: Submission,
        judged: Array,
        ranks: Array,
        units: Array,
        groups: dict[str, Array],
    ) -> dict[tuple[str, str], Array]:
        """One version's scores of what was judged, by level and metric."""
        names = {pk: name for (name, owner), pk in self.scores.items() if owner == submission.pk}
        found = {}
        for pk, rows in rows_at(names, ranks).items():
            metric = self.metrics[names[pk]]
            for level, members in groups.items():
                sums = sum_by(members[units], rows * judged[units, 1:], members.max() + 1)
                score = metric.segment_score if level == "segment" else metric.score
                known = (sums[:, -1] > 0) & metric.defined(sums[:, :-1])
                found[level, metric.name] = np.where(known, score(sums[:, :-1]), np.nan)
        return found


def _sample(documents: Array) -> Array:
    """Which of the judged units to keep: those of documents in a seeded order, up to the limit."""
    turns = np.random.RandomState(0).permutation(documents.max(initial=0) + 1)[documents]
    return np.sort(np.argsort(turns, kind="stable")[:MOST_UNITS])
