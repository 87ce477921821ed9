"""What each change to a version's glossary did to the segments that have its source term."""

from typing import TypedDict

from evalhub.comparing.texts import ComparedTexts
from scoring.text.words import Glossary, Phrase, joined, words_of

MOST_ENTRIES = 200


class EntryEffect(TypedDict):
    source: str
    old: list[str]
    new: list[str]
    change: str
    segments: int
    used_before: int
    used_after: int
    delta: float | None


def glossary_changes(texts: ComparedTexts) -> list[EntryEffect]:
    """Those that did most harm first; those that the corpus never uses last."""
    old, new = (
        Glossary(side.version.glossary.values_list("source", "target")) for side in texts.sides
    )
    if not new.targets:  # it may well use the old one: nobody has said
        return []
    changed = [
        term for term in old.targets | new.targets if old.targets.get(term) != new.targets.get(term)
    ]
    rows: dict[Phrase, set[int]] = {term: set() for term in changed}
    for row, source in enumerate(texts.sources if changed else []):
        words = words_of(source)
        for term in {*old.terms_in(words), *new.terms_in(words)} & rows.keys():
            rows[term].add(row)
    sign = 1 if texts.metric.higher_is_better else -1
    effects = [_effect(texts, term, old, new, sorted(rows[term])) for term in changed]
    effects.sort(
        key=lambda effect: (not effect["segments"], (effect["delta"] or 0) * sign, effect["source"])
    )
    return effects[:MOST_ENTRIES]


def _effect(
    texts: ComparedTexts, term: Phrase, old: Glossary, new: Glossary, rows: list[int]
) -> EntryEffect:
    holder = new if term in new.targets else old
    before, after = (
        sum(holder.uses(term, words[row]) > 0 for row in rows) for words in texts.output_words
    )
    sign = 1 if texts.metric.higher_is_better else -1
    return {
        "source": joined(term),
        "old": sorted(map(joined, old.targets.get(term, ()))),
        "new": sorted(map(joined, new.targets.get(term, ()))),
        "change": "removed" if holder is old else "changed" if term in old.targets else "added",
        "segments": len(rows),
        "used_before": before,
        "used_after": after,
        "delta": float(sign * texts.gains[rows].mean()) if rows and texts.statistics else None,
    }
