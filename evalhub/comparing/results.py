"""A comparison, in the one shape that every interface presents."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from evalhub.comparing.dictionary import EntryEffect, glossary_changes
from evalhub.comparing.texts import LENGTHS, Pair, Texts, texts_of
from evalhub.corpora.findings import Question
from evalhub.corpora.services import fingerprint
from evalhub.judging.results import changes_between, state_of
from evalhub.scores import results as scores
from evalhub.scores.models import Total
from evalhub.scores.services import current_scores, metrics_for
from evalhub.scores.statistics import unpack
from scoring import Metric, paired_randomisation
from scoring.comparison import wording
from scoring.comparison.faults import FAULTS
from scoring.comparison.stability import growth_across
from scoring.stats.resampling import difference_interval
from scoring.stats.units import only_on

DOCUMENTS_SHOWN = 5


class Difference(TypedDict):
    """New less old. `low` and `high` are the difference's 95% interval."""

    old: float
    new: float
    delta: float
    low: float | None
    high: float | None
    p_value: float
    change: scores.Change
    few_documents: int
    measure: str
    """The metric or criterion, without the campaign that its key may name."""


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
    verdict: str
    changed_segments: int
    metrics: dict[str, Difference]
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


def question(pair: Pair) -> Question[Comparison]:
    corpus, judged = pair.corpus, state_of(pair.corpus)
    return Question(
        corpus,
        "compare",
        {"old": pair.old.pk, "new": pair.new.pk, "metric": pair.metric},
        f"Compare {pair.old.version} with {pair.new}",
        fingerprint(pair.inputs, judged.inputs),
        judged.is_slow or not corpus.is_small,
        lambda: _compare(texts_of(pair)),
    )


def compare(pair: Pair) -> Comparison:
    return question(pair).answer()


def _compare(texts: Texts) -> Comparison:
    totals, metrics = _totals(texts), metrics_for(texts.corpus)
    differences = {
        name: _difference(metrics[name], *totals[name, ""])
        for name in metrics
        if (name, "") in totals
    }
    domains = [
        _part(domain, old.segments, old.value, new.value)
        for (name, domain), (old, new) in sorted(totals.items())
        if domain and name == texts.metric.name
    ]
    criteria, words = _criteria(texts), (texts.reference_words, *texts.output_words)
    gained, lost = wording.gained_and_lost(*words)
    frequencies = wording.accuracy_by_frequency(words[0], words[1:])
    return {
        "corpus": texts.corpus.name,
        "old": str(texts.sides[0].version),
        "new": str(texts.sides[1].version),
        "metric": texts.metric.name,
        "verdict": _verdict(texts, differences.get(texts.metric.name), criteria),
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
        "checks": {name: _count_fault(texts, name) for name in FAULTS},
        "notes": list(_notes(texts, criteria)),
    }


def _notes(texts: Texts, criteria: dict[str, Difference]) -> Iterator[str]:
    if texts.is_sample:
        yield f"All but the scores and domains rest on a sample of {len(texts.numbers):,} segments."
    for title, difference in criteria.items():
        if difference["few_documents"]:
            yield f"The judges' verdict for {title} holds {only_on(difference['few_documents'])}."
    old, new = (side.version for side in texts.sides)
    if old.glossary.exists() and not new.glossary.exists():
        yield f"{new} came with no glossary, so none is compared."


def _totals(texts: Texts) -> dict[tuple[str, str], tuple[Total, Total]]:
    """By metric and domain, where both versions have a current score."""
    stored = Total.objects.filter(
        score__in=current_scores(texts.corpus, texts.sides)
    ).select_related("score")
    rows = [*stored.filter(domain=""), *stored.exclude(domain="").defer("units")]
    old, new = (
        {(t.score.metric, t.domain): t for t in rows if t.score.submission_id == s.pk}
        for s in texts.sides
    )
    return {key: (old[key], new[key]) for key in old if key in new}


def _difference(metric: Metric, old: Total, new: Total) -> Difference:
    units, delta = (unpack(old.units), unpack(new.units)), new.value - old.value
    low, high = difference_interval(metric, *units) or (None, None)
    p_value = paired_randomisation(metric, *units)
    change = scores.change_of(delta, p_value, metric.higher_is_better)
    return {
        "old": old.value,
        "new": new.value,
        "delta": delta,
        "low": low,
        "high": high,
        "p_value": p_value,
        "change": change,
        "few_documents": new.few_documents,
        "measure": metric.name,
    }


def _criteria(texts: Texts) -> dict[str, Difference]:
    return {
        title: {
            "old": found["old"],
            "new": found["new"],
            "delta": found["delta"],
            "low": found["low"],
            "high": found["high"],
            "p_value": found["p_value"],
            "change": scores.change_of(found["delta"], found["p_value"], higher_is_better),
            "few_documents": found["few_documents"],
            "measure": criterion,
        }
        for title, criterion, found, higher_is_better in changes_between(texts.corpus, *texts.sides)
    }


def _verdict(texts: Texts, difference: Difference | None, criteria: dict[str, Difference]) -> str:
    old, new = (side.version for side in texts.sides)
    if not texts.changed_in_corpus:
        return f"{new} gives exactly the same translations as {old}."
    if difference is None:
        return f"{new} differs from {old}, but they have no current {texts.metric.label} scores."
    sentence, change = (
        scores.verdict(new, old, texts.metric.label, difference),
        difference["change"],
    )
    contrary = [
        name for name, one in criteria.items() if {one["change"], change} == {"better", "worse"}
    ]
    return (
        f"{sentence[:-1]}, but its judges find the opposite for {', '.join(contrary)}."
        if contrary
        else sentence
    )


def _part(name: str, size: int, old: float, new: float) -> Part:
    return {"name": name, "size": size, "old": old, "new": new, "delta": new - old}


def _documents(texts: Texts) -> list[Part]:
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


def _lengths(texts: Texts) -> list[Part]:
    found = texts.scores_by(texts.lengths, len(LENGTHS))
    return [_part(list(LENGTHS)[group], *row) for group, row in found.items()]


def _count_fault(texts: Texts, name: str) -> dict[str, int]:
    old, new = (sum(name in found for found in side) for side in texts.faults)
    return {"old": old, "new": new}
