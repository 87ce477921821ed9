"""A comparison, in the one shape that every interface presents."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from evalhub.comparing.dictionary import EntryEffect, glossary_changes
from evalhub.comparing.texts import LENGTHS, ComparedTexts, VersionPair
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.findings import CachedAnalysis
from evalhub.corpora.models import Corpus
from evalhub.judging.analysis.results import changes_between, state_of
from evalhub.scores import verdicts
from evalhub.scores.entries import Measure, Outcome, measures_of
from evalhub.scores.models import Score, Total
from evalhub.scores.pairing import Paired, each_paired, segments_to_cover, values_of
from evalhub.scores.services import metrics_for
from evalhub.scores.verdicts import Evidence
from scoring import Metric, paired_randomisation
from scoring.comparison import wording
from scoring.comparison.stability import growth_across
from scoring.stats.resampling import difference_interval
from scoring.stats.units import only_on

DOCUMENTS_SHOWN = 5
Totals = dict[tuple[str, str], tuple[Total, Total]]
"""The old and the new version's, by metric and domain."""


class Difference(TypedDict):
    """New less old. `low` and `high` are the difference's 95% interval."""

    old: float
    new: float
    delta: float
    low: float | None
    high: float | None
    p_value: float
    change: Outcome
    few_documents: int
    measure: str
    """The metric or criterion, without the campaign that its key may name."""


class MetricDifference(Difference):
    """If either version lacks some scores, it rests on `segments` out of `out_of`."""

    segments: int
    out_of: int | None


class Part(TypedDict):
    name: str
    size: int
    old: float
    new: float
    delta: float


class Comparison(TypedDict):
    corpus: str
    old: str
    new: str
    metric: str
    criterion: str
    """The primary one, if the verdict and the gate go by people."""
    measures: dict[str, Measure]
    verdict: str
    changed_segments: int
    metrics: dict[str, MetricDifference]
    criteria: dict[str, Difference]
    domains: list[Part]
    stability: dict[str, float | None]
    documents: list[Part]
    lengths: list[Part]
    frequencies: list[Part]
    gained: list[wording.Count]
    lost: list[wording.Count]
    glossary: list[EntryEffect]
    missed_words: list[wording.Count]
    checks: dict[str, dict[str, int]]
    notes: list[str]


def question(pair: VersionPair, metrics: dict[str, Metric]) -> CachedAnalysis[Comparison]:
    """`metrics` are all of the corpus's. The answer follows their directions and digits too."""
    judged = state_of(pair.corpus)
    return CachedAnalysis(
        pair.corpus,
        "compare",
        {
            "old": pair.old.pk,
            "new": pair.new.pk,
            "metric": "" if pair.criterion else pair.metric.name,
        },
        f"Compare {pair.old.version} with {pair.new}",
        fingerprint(
            pair.inputs, judged.inputs, measures_of(metrics), pair.metric.name, pair.criterion
        ),
        judged.is_slow or not pair.corpus.is_small,
        lambda: _compare(pair.texts, metrics, pair.criterion),
    )


def compare(pair: VersionPair) -> Comparison:
    return question(pair, metrics_for(pair.corpus)).answer()


def _compare(texts: ComparedTexts, metrics: dict[str, Metric], criterion: str) -> Comparison:
    totals = _totals(texts)
    differences = dict(_differences(texts.corpus, metrics, totals))
    domains = _domains(texts.corpus, texts.metric, totals)
    criteria = _criteria(texts)
    evidence = [Evidence.of_metric(metrics[name], one) for name, one in differences.items()]
    evidence += [Evidence.of_judges(one["measure"], title, one) for title, one in criteria.items()]
    words = (texts.reference_words, *texts.output_words)
    gained, lost = wording.gained_and_lost(*words)
    frequencies = wording.accuracy_by_frequency(words[0], words[1:])
    return {
        "corpus": texts.corpus.name,
        "old": str(texts.sides[0].version),
        "new": str(texts.sides[1].version),
        "metric": texts.metric.name,
        "criterion": criterion,
        "measures": measures_of(metrics),
        "verdict": _verdict(texts, evidence, criterion),
        "changed_segments": texts.changed_in_corpus,
        "metrics": differences,
        "criteria": criteria,
        "domains": domains,
        "stability": {
            "old": growth_across([p["old"] for p in domains]),
            "new": growth_across([p["new"] for p in domains]),
        },
        "documents": _documents(texts),
        "lengths": _lengths(texts),
        "frequencies": [_part(band, size, *pair) for band, (size, pair) in frequencies.items()],
        "gained": gained,
        "lost": lost,
        "glossary": glossary_changes(texts),
        "missed_words": wording.missed_salient_words(words[0], words[2], texts.owners),
        "checks": {name: _count_fault(texts, name) for name in texts.checks},
        "notes": [
            *_notes(texts, criteria),
            *_notes_on_gaps(totals),
            *_left_out(texts, metrics.keys() - differences.keys()),
        ],
    }


def _notes(texts: ComparedTexts, criteria: dict[str, Difference]) -> Iterator[str]:
    if texts.is_sample:
        yield f"All but the scores and domains rest on a sample of {len(texts.numbers):,} segments."
    for title, difference in criteria.items():
        if difference["few_documents"]:
            yield f"The judges' verdict for {title} holds {only_on(difference['few_documents'])}."
    for side in texts.sides:
        if texts.corpus.has_codes and not side.codes_digest:
            yield f"{side.version} came as plain text, so inline codes are not compared."
    old, new = (side.version for side in texts.sides)
    if old.glossary.exists() and not new.glossary.exists():
        yield f"{new} came with no glossary, so none is compared."


def _left_out(texts: ComparedTexts, not_compared: set[str]) -> Iterator[str]:
    scores = Score.objects.filter(submission__in=texts.sides, metric__in=not_compared)
    if names := sorted(set(scores.filter(complete=True).values_list("metric", flat=True))):
        yield f"Left out, as a version's score is stale or missing: {', '.join(names)}."


def _notes_on_gaps(totals: Totals) -> Iterator[str]:
    for (name, domain), (old, new) in totals.items():
        if not domain and (old.score.coverage or new.score.coverage):
            yield (
                f"{name} is compared on the segments that both have a score for. "
                f"The old has {old.segments:,} and the new {new.segments:,}."
            )


def _totals(texts: ComparedTexts) -> Totals:
    """Where both versions have a current score."""
    stored = Total.objects.filter(score__in=texts.scores).select_related("score")
    rows = list(stored.defer("units"))
    old, new = (
        {(t.score.metric, t.domain): t for t in rows if t.score.submission_id == s.pk}
        for s in texts.sides
    )
    return {key: (old[key], new[key]) for key in old if key in new}


def _differences(
    corpus: Corpus, metrics: dict[str, Metric], totals: Totals
) -> Iterator[tuple[str, MetricDifference]]:
    pairs = [totals[name, ""] for name in metrics if (name, "") in totals]
    for pair, found in zip(pairs, each_paired(corpus, pairs), strict=True):
        if found:
            metric = metrics[pair[0].score.metric]
            yield metric.name, _difference(corpus, metric, pair, found)


def _difference(
    corpus: Corpus, metric: Metric, totals: tuple[Total, Total], found: Paired
) -> MetricDifference:
    has_gaps = any(total.score.coverage for total in totals)
    old, new = values_of(metric, totals, found)
    low, high = difference_interval(metric, *found.units) or (None, None)
    p_value = paired_randomisation(metric, found.units[0], found.units[1])
    return {
        "old": old,
        "new": new,
        "delta": new - old,
        "low": low,
        "high": high,
        "p_value": p_value,
        "change": verdicts.change_of(new - old, p_value, metric.higher_is_better),
        "few_documents": found.few_documents,
        "measure": metric.name,
        "segments": found.segments,
        "out_of": segments_to_cover(corpus) if has_gaps else None,
    }


def _domains(corpus: Corpus, metric: Metric, totals: Totals) -> list[Part]:
    pairs = [totals[key] for key in sorted(totals) if key[0] == metric.name and key[1]]
    return [
        _part(pair[0].domain, found.segments, *values_of(metric, pair, found))
        for pair, found in zip(pairs, each_paired(corpus, pairs), strict=True)
        if found
    ]


def _criteria(texts: ComparedTexts) -> dict[str, Difference]:
    return {
        title: {
            "old": found["old"],
            "new": found["new"],
            "delta": found["delta"],
            "low": found["low"],
            "high": found["high"],
            "p_value": found["p_value"],
            "change": verdicts.change_of(found["delta"], found["p_value"], higher_is_better),
            "few_documents": found["few_documents"],
            "measure": criterion,
        }
        for title, criterion, found, higher_is_better in changes_between(texts.corpus, *texts.sides)
    }


def _verdict(texts: ComparedTexts, evidence: list[Evidence], criterion: str) -> str:
    old, new = (side.version for side in texts.sides)
    if not texts.changed_in_corpus:
        return f"{new} gives exactly the same translations as {old}."
    if texts.sides[0].digest == texts.sides[1].digest:
        return f"{new} has the same text as {old}, but other inline codes.{_codes_broken(texts)}"
    if verdict := verdicts.verdict_on(new, old, evidence, texts.metric.name, criterion):
        return verdict["sentence"]
    return f"{new} differs from {old}, but they have no current {texts.metric.label} scores."


def _codes_broken(texts: ComparedTexts) -> str:
    if "codes" not in texts.checks:
        return ""
    count = _count_fault(texts, "codes")
    return f" Segments with broken codes: {count['old']:,} before, {count['new']:,} now."


def _part(name: str, size: int, old: float, new: float) -> Part:
    return {"name": name, "size": size, "old": old, "new": new, "delta": new - old}


def _documents(texts: ComparedTexts) -> list[Part]:
    """Those that lost most, then those that gained most."""
    numbers, groups = np.unique(texts.owners, return_inverse=True)
    found = texts.scores_by(groups, len(numbers))
    parts = [
        _part(texts.documents[numbers[group]].name, *row)
        for group, row in found.items()
        if row[1] != row[2]
    ]
    parts.sort(key=lambda part: part["delta"], reverse=not texts.metric.higher_is_better)
    return parts[:DOCUMENTS_SHOWN] + parts[DOCUMENTS_SHOWN:][-DOCUMENTS_SHOWN:]


def _lengths(texts: ComparedTexts) -> list[Part]:
    found = texts.scores_by(texts.lengths, len(LENGTHS))
    return [_part(list(LENGTHS)[group], *row) for group, row in found.items()]


def _count_fault(texts: ComparedTexts, name: str) -> dict[str, int]:
    old, new = (sum(name in found for found in side) for side in texts.faults)
    return {"old": old, "new": new}
