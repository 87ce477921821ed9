"""Versions' totals on one corpus, as rows. Only what is asked for is read, ranked or tested."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import check_domain
from evalhub.scores import significance, verdicts
from evalhub.scores.enabled import EnabledMetrics
from evalhub.scores.entries import Cell, Entry, Outcome, Results, measures_of
from evalhub.scores.fitted import Fitted
from evalhub.scores.imported import Imported
from evalhub.scores.judged import JudgedFindings, JudgedPlace, findings_on
from evalhub.scores.models import Total
from evalhub.scores.pairing import cover_the_same, segments_to_cover
from evalhub.scores.primary import measure_named
from evalhub.scores.significance import PairedTest, TotalPair
from evalhub.scores.verdicts import Evidence
from evalhub.systems import glossaries
from evalhub.systems.models import Submission
from scoring.stats.units import few_documents_note

_IS_REFERENCE = "This translation is also a reference, so its scores say nothing and have no rank."
_EQUALS_REFERENCE = "This output has the very text of a reference. Is one of them the wrong file?"
_OPPOSITES: dict[str, Outcome] = {"better": "worse", "worse": "better"}


class Place(NamedTuple):
    rank: int
    cluster: int


class ScoreTable:
    """A row for each submission, oldest first. A cell holds the current total, or else the latest.

    Ranks and verdicts go by `metric`, which by default is the primary one. If a `criterion` is
    primary, they go by that wherever people have judged.
    """

    def __init__(
        self, corpus: Corpus, submissions: Iterable[Submission], metric: str | None, domain: str
    ) -> None:
        check_domain(corpus, domain)
        self.corpus = corpus
        self.domain = domain
        self.submissions = list(submissions)
        enabled = EnabledMetrics(corpus)
        self.metrics = enabled.metrics()
        self.metric, self.reason, criterion = measure_named(enabled, metric)
        self.criterion = "" if domain else criterion  # judges' changes are not tested by domain
        self.previous: dict[int, Submission] = {}
        latest: dict[int, Submission] = {}
        for submission in self.submissions:
            if before := latest.get(submission.version.system_id):
                self.previous[submission.pk] = before
            latest[submission.version.system_id] = submission
        self.newest = {submission.pk for submission in latest.values()}
        self._inputs = enabled.current_inputs()
        self._references = set(corpus.references.values_list("digest", flat=True))
        self._totals: dict[tuple[int, str], Total | None] = {}
        self._tests: dict[TotalPair, PairedTest] = {}
        self._places: dict[int, Place] = {}
        self._notes: list[str] = []

    def ranked(self, only_newest: bool) -> list[Submission]:
        """Best first. Stale scores and untranslated output get no rank, and come last."""
        rows = self.submissions
        if only_newest:
            rows = [one for one in rows if one.pk in self.newest]
        self.read(rows, [self.metric.name])
        if judged := [one for one in rows if one.pk in self._judged_places]:
            self._place_by_judges(judged)
        else:
            self._place_by_metric(rows, "newest" if only_newest else "all")
        by_id = {one.pk: one for one in rows}
        best_first = sorted(self._places, key=lambda pk: self._places[pk].rank)
        return [by_id[pk] for pk in best_first] + [x for x in rows if x.pk not in self._places]

    def _place_by_metric(self, rows: Sequence[Submission], board: str) -> None:
        totals = self._rankable(rows)
        if standing := significance.standing(self.corpus, self.metric, totals, board):
            if not cover_the_same(totals):
                self._notes.append(f"Ranks go by the {standing.segments:,} segments that all have.")
            self._place(totals, standing)

    def _place_by_judges(self, rows: Sequence[Submission]) -> None:
        """Their ranks and clusters, numbered again for these rows."""
        places = {one.pk: self._judged_places[one.pk] for one in rows}
        ranks = sorted(place.rank for place in places.values())
        clusters = sorted({place.cluster for place in places.values()})
        for pk, place in places.items():
            self._places[pk] = Place(ranks.index(place.rank) + 1, clusters.index(place.cluster) + 1)
        self._notes.append(
            f"Ranks go by the judges' {self.criterion}, so only the judged have one."
        )

    @cached_property
    def _judged(self) -> JudgedFindings:
        return findings_on(self.corpus, wait=bool(self.criterion))

    @property
    def _judged_places(self) -> dict[int, JudgedPlace]:
        return self._judged.places.get(self.criterion, {}) if self.criterion else {}

    def _rankable(self, rows: Sequence[Submission]) -> list[Total]:
        eligible = [one for one in rows if not (one.untranslated or self._is_reference(one))]
        totals = [total for one in eligible if (total := self._current(one, self.metric.name))]
        # One version with few scores would leave all the others little to be compared on.
        enough = max((total.segments for total in totals), default=0) / 2
        totals = [total for total in totals if total.segments >= enough]
        return sorted(totals, key=lambda total: total.value, reverse=self.metric.higher_is_better)

    def _place(self, totals: Sequence[Total], standing: significance.SharedRanking) -> None:
        ranks: dict[float, int] = {}
        best_first = sorted(standing.values, reverse=self.metric.higher_is_better)
        for rank, value in enumerate(best_first, 1):
            ranks.setdefault(value, rank)
        for total, value, cluster in zip(totals, standing.values, standing.clusters, strict=True):
            self._places[total.score.submission_id] = Place(ranks[value], cluster)

    def results(self, rows: Sequence[Submission], test_all: bool) -> Results:
        """Every metric's scores for these rows, with tests by all of them or by `metric` alone."""
        tested = list(self.metrics) if test_all else [self.metric.name]
        entries = self.entries(rows, self.metrics, tested)
        cells = (self._current(one, name) for one in rows for name in self.metrics)
        current = [total for total in cells if total]
        return {
            "corpus": self.corpus.name,
            "has_references": self.corpus.has_references,
            "domain": self.domain,
            "metric": self.metric.name,
            "criterion": self.criterion,
            "reason": self.reason,
            "measures": measures_of(self.metrics),
            "verdicts": [one["sentence"] for one in verdicts.on_newest(entries)],
            "resampled": current[0].resampled if current else None,
            "notes": self._notes_on(current),
            "systems": entries,
        }

    def _notes_on(self, totals: Sequence[Total]) -> list[str]:
        notes = [note for total in totals for note in total.score.notes]
        notes += [few_documents_note(one.few_documents) for one in totals if one.few_documents]
        if "terms" in self.metrics:
            notes.append(f"Terms goes by the glossary of {glossaries.chosen_for(self.corpus)}.")
        for (_, name), total in self._totals.items():
            if total and isinstance(self.metrics[name], Imported) and not self._is_current(total):
                notes.append(
                    f"{name} is stale. Import it again, or say that it reads no reference."
                )
        return list(dict.fromkeys(notes + self._notes))

    def entries(
        self, rows: Sequence[Submission], shown: Collection[str], tested: Collection[str] = ()
    ) -> list[Entry]:
        """With the scores of the metrics `shown`. A change that is not tested has no verdict."""
        self._read_with_previous(rows, shown)
        self._test(self._with_previous(one, name) for one in rows for name in tested)
        entries = [self._entry(one, shown) for one in rows]
        if self.metric.name in tested:
            self._add_verdicts(dict(zip(rows, entries, strict=True)))
        return entries

    def _read_with_previous(self, rows: Sequence[Submission], metrics: Collection[str]) -> None:
        before = [self.previous[one.pk] for one in rows if one.pk in self.previous]
        self.read([*rows, *before], metrics)

    def _test(self, pairs: Iterable[TotalPair | None]) -> None:
        untested = [pair for pair in pairs if pair and pair not in self._tests]
        self._tests |= significance.tests(self.corpus, self.metrics, untested)

    def _add_verdicts(self, entries: dict[Submission, Entry]) -> None:
        """Only a significant change can be contradicted, so only for those are others asked."""
        rows = [one for one in entries if one.pk in self.previous]
        opposites = {}
        for one in rows:
            evidence = self._evidence(one, [self.metric.name], with_judges=bool(self.criterion))
            lead = verdicts.leading(evidence, self.metric.name, self.criterion)
            if lead and lead.change in _OPPOSITES:
                opposites[one] = _OPPOSITES[lead.change]
        self._read_with_previous(list(opposites), self.metrics)
        self._test(
            self._with_previous(one, name)
            for one, opposite in opposites.items()
            for name in self.metrics
            if self.may_be(one, name, opposite)
        )
        for one in rows:
            evidence = self._evidence(one, self.metrics, bool(self.criterion) or one in opposites)
            old = self.previous[one.pk].version
            entries[one]["verdict"] = verdicts.verdict_on(
                one.version, old, evidence, self.metric.name, self.criterion
            )

    def _evidence(
        self, submission: Submission, metrics: Iterable[str], with_judges: bool
    ) -> list[Evidence]:
        """Against the previous version, by those of the metrics that have been tested."""
        found = []
        for name in metrics:
            pair = self._with_previous(submission, name)
            if pair and pair in self._tests:
                found.append(Evidence.of_metric(self.metrics[name], self._outcome(pair)))
        if with_judges and not self.domain:
            previous = self.previous[submission.pk].version.label
            found += self._judged.changes.get((submission.pk, previous), [])
        return found

    def may_be(self, submission: Submission, metric: str, change: Outcome) -> bool:
        """Whether a test against the previous version could find that, by the totals read."""
        pair = self._with_previous(submission, metric)
        if pair is None:
            return False
        if not cover_the_same(pair):
            return True
        old, new = pair
        has_gained = (new.value > old.value) == self.metrics[metric].higher_is_better
        return new.value != old.value and has_gained == (change == "better")

    def is_newest_worse_than(self, earlier: Submission) -> bool:
        """Significantly, by `metric`. The newest version that has a score counts."""
        self.read(self.submissions, [self.metric.name])
        totals = (self._current(one, self.metric.name) for one in reversed(self.submissions))
        old = self._current(earlier, self.metric.name)
        new = next(filter(None, totals), None)
        if not (old and new):
            return False
        self._test([(old, new)])
        return (old, new) in self._tests and self._outcome((old, new))["change"] == "worse"

    def read(self, rows: Sequence[Submission], metrics: Collection[str]) -> None:
        """The totals that have not been read yet, in one query."""
        # A metric that can no longer be computed, for lack of references, shows no old scores.
        cells = {(one.pk, name) for one in rows for name in metrics if name in self._inputs}
        unread = cells - self._totals.keys()
        if not unread:
            return
        stored = Total.objects.filter(
            score__submission__in={submission for submission, _ in unread},
            score__metric__in={name for _, name in unread},
            domain=self.domain,
        )
        cell = ("score__submission_id", "score__metric")
        first_of_each = (
            stored.alias(is_current=Q(score__inputs__in=self._inputs.values()))
            .order_by(*cell, "-is_current", "-id")
            .distinct(*cell)
        )
        found = {
            (total.score.submission_id, total.score.metric): total
            for total in first_of_each.select_related("score").defer("units")
        }
        self._totals |= {key: found.get(key) for key in unread}

    def _is_current(self, total: Total) -> bool:
        return total.score.inputs == self._inputs[total.score.metric]

    def _current(self, submission: Submission, metric: str) -> Total | None:
        total = self._totals.get((submission.pk, metric))
        return total if total and self._is_current(total) else None

    def _with_previous(self, submission: Submission, metric: str) -> TotalPair | None:
        """The previous version's total and this one's, if both are current."""
        if submission.pk not in self.previous:
            return None
        old = self._current(self.previous[submission.pk], metric)
        new = self._current(submission, metric)
        return (old, new) if old and new else None

    def _is_reference(self, submission: Submission) -> bool:
        return submission.version.system.is_human and submission.digest in self._references

    def _warnings(self, submission: Submission, totals: Iterable[Total]) -> list[str]:
        warnings = list(submission.warnings)
        if self._is_reference(submission):
            warnings.append(_IS_REFERENCE)
        elif submission.digest in self._references:
            warnings.append(_EQUALS_REFERENCE)
        return warnings + [
            f"Segments that have a {total.score.metric} score: {total.segments:,}."
            for total in totals
            if total.score.coverage
        ]

    def _unfitted(self, submission: Submission, shown: Collection[str]) -> list[str]:
        current = [name for name in shown if self._current(submission, name)]
        return [
            f"For {name}, it needs current scores by: {', '.join(lacking)}."
            for name in shown
            if isinstance(metric := self.metrics.get(name), Fitted)
            and name not in current
            and (lacking := metric.lacking(current))
        ]

    def _entry(self, submission: Submission, shown: Collection[str]) -> Entry:
        version = submission.version
        before = self.previous.get(submission.pk)
        place = self._places.get(submission.pk)
        totals = [total for name in shown if (total := self._totals.get((submission.pk, name)))]
        return {
            "submission": submission.pk,
            "system_id": version.system_id,
            "system": version.system.name,
            "version": version.label,
            "date": version.date.isoformat(),
            "note": version.note,
            "human": version.system.is_human,
            "newest": submission.pk in self.newest,
            "previous": before.version.label if before else None,
            "rank": place.rank if place else None,
            "cluster": place.cluster if place else None,
            "untranslated": submission.untranslated,
            "warnings": self._warnings(submission, totals) + self._unfitted(submission, shown),
            "scores": {total.score.metric: self._cell(submission, total) for total in totals},
            "judged": judged.score if (judged := self._judged_places.get(submission.pk)) else None,
            "verdict": None,
        }

    @cached_property
    def _segment_count(self) -> int:
        return segments_to_cover(self.corpus, self.domain)

    def _cell(self, submission: Submission, total: Total) -> Cell:
        is_current = self._is_current(total)
        has_gaps = is_current and total.score.coverage and total.segments < self._segment_count
        cell: Cell = {
            "score": total.value,
            "low": total.low,
            "high": total.high,
            "segments": total.segments,
            "out_of": self._segment_count if has_gaps else None,
            "signature": total.score.signature,
            "stale": not is_current,
            "delta": None,
            "p_value": None,
            "change": None,
            "few_documents": total.few_documents,
        }
        if pair := self._with_previous(submission, total.score.metric):
            self._add_change(cell, pair)
        return cell

    def _add_change(self, cell: Cell, pair: TotalPair) -> None:
        old, new = pair
        if pair in self._tests:
            cell.update(self._outcome(pair))
        elif cover_the_same(pair):
            cell["delta"] = new.value - old.value

    def _outcome(self, pair: TotalPair) -> Any:
        test = self._tests[pair]
        higher_is_better = self.metrics[pair[1].score.metric].higher_is_better
        change = verdicts.change_of(test.delta, test.p_value, higher_is_better)
        return {**test._asdict(), "change": change}
