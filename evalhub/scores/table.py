"""Versions' totals on one corpus, as rows. Only what is asked for is ranked or tested."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import check_domain
from evalhub.scores import significance, verdicts
from evalhub.scores.entries import Cell, Entry, Results, Verdict, measures_of
from evalhub.scores.fitted import Fitted
from evalhub.scores.imported import Imported
from evalhub.scores.judged import JudgedPlace
from evalhub.scores.models import Total
from evalhub.scores.pairing import cover_the_same, segments_to_cover
from evalhub.scores.primary import measure_named
from evalhub.scores.significance import TotalPair
from evalhub.scores.totals import VersionTotals
from evalhub.scores.weighing import Weighing
from evalhub.systems import glossaries
from evalhub.systems.models import Submission
from scoring.stats.units import few_documents_note

_IS_REFERENCE = "This translation is also a reference, so its scores say nothing and have no rank."
_EQUALS_REFERENCE = "This output has the very text of a reference. Is one of them the wrong file?"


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
        self.totals = VersionTotals(corpus, submissions, domain)
        self.submissions = self.totals.submissions
        self.metrics = self.totals.metrics
        self.metric, self.reason, criterion = measure_named(corpus, metric)
        self.criterion = "" if domain else criterion  # judges' changes are not tested by domain
        self._weighing = Weighing(self.totals, self.metric.name, self.criterion)
        self._places: dict[int, Place] = {}
        self._notes: list[str] = []

    def ranked(self, only_newest: bool) -> list[Submission]:
        """Best first. Stale scores and untranslated output get no rank, and come last."""
        rows = self.submissions
        if only_newest:
            rows = [one for one in rows if one.pk in self.totals.newest]
        self.totals.read(rows, [self.metric.name])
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

    @property
    def _judged_places(self) -> dict[int, JudgedPlace]:
        return self._weighing.judged.places.get(self.criterion, {}) if self.criterion else {}

    def _rankable(self, rows: Sequence[Submission]) -> list[Total]:
        eligible = [one for one in rows if not (one.untranslated or self._is_reference(one))]
        totals = [
            total for one in eligible if (total := self.totals.current(one, self.metric.name))
        ]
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
        cells = (self.totals.current(one, name) for one in rows for name in self.metrics)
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
            "notes": self._notes_on(rows, current),
            "systems": entries,
        }

    def _notes_on(self, rows: Sequence[Submission], totals: Sequence[Total]) -> list[str]:
        notes = [note for total in totals for note in total.score.notes]
        notes += [few_documents_note(one.few_documents) for one in totals if one.few_documents]
        if "terms" in self.metrics:
            notes.append(f"Terms goes by the glossary of {glossaries.chosen_for(self.corpus)}.")
        for name, metric in self.metrics.items():
            shown = filter(None, (self.totals.latest(one, name) for one in rows))
            if isinstance(metric, Imported) and not all(map(self.totals.is_current, shown)):
                notes.append(
                    f"{name} is stale. Import it again, or say that it reads no reference."
                )
        return list(dict.fromkeys(notes + self._notes))

    def entries(
        self, rows: Sequence[Submission], shown: Collection[str], tested: Collection[str] = ()
    ) -> list[Entry]:
        """With the scores of the metrics `shown`. A change that is not tested has no verdict."""
        self.totals.read_with_previous(rows, shown)
        self.totals.test(self.totals.with_previous(one, name) for one in rows for name in tested)
        found = self._weighing.verdicts(rows) if self.metric.name in tested else {}
        return [self._entry(one, shown, found.get(one.pk)) for one in rows]

    @cached_property
    def _references(self) -> set[str]:
        return set(self.corpus.references.values_list("digest", flat=True))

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
        current = [name for name in shown if self.totals.current(submission, name)]
        return [
            f"For {name}, it needs current scores by: {', '.join(lacking)}."
            for name in shown
            if isinstance(metric := self.metrics.get(name), Fitted)
            and name not in current
            and (lacking := metric.lacking(current))
        ]

    def _entry(
        self, submission: Submission, shown: Collection[str], verdict: Verdict | None
    ) -> Entry:
        version = submission.version
        before = self.totals.previous.get(submission.pk)
        place = self._places.get(submission.pk)
        totals = [total for name in shown if (total := self.totals.latest(submission, name))]
        return {
            "submission": submission.pk,
            "system_id": version.system_id,
            "system": version.system.name,
            "version": version.label,
            "date": version.date.isoformat(),
            "note": version.note,
            "human": version.system.is_human,
            "newest": submission.pk in self.totals.newest,
            "previous": before.version.label if before else None,
            "rank": place.rank if place else None,
            "cluster": place.cluster if place else None,
            "untranslated": submission.untranslated,
            "warnings": self._warnings(submission, totals) + self._unfitted(submission, shown),
            "scores": {total.score.metric: self._cell(submission, total) for total in totals},
            "judged": judged.score if (judged := self._judged_places.get(submission.pk)) else None,
            "verdict": verdict,
        }

    @cached_property
    def _segment_count(self) -> int:
        return segments_to_cover(self.corpus, self.domain)

    def _cell(self, submission: Submission, total: Total) -> Cell:
        is_current = self.totals.is_current(total)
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
        if pair := self.totals.with_previous(submission, total.score.metric):
            self._add_change(cell, pair)
        return cell

    def _add_change(self, cell: Cell, pair: TotalPair) -> None:
        old, new = pair
        if test := self.totals.tested(pair):
            cell["delta"] = test["delta"]
            cell["p_value"] = test["p_value"]
            cell["change"] = test["change"]
            cell["few_documents"] = test["few_documents"]
        elif cover_the_same(pair):
            cell["delta"] = new.value - old.value
