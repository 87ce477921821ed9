"""What a table's or a JSON object's headings say about their columns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import fits
from evalhub.formats.records import Reading
from scoring import InputError
from scoring.text.languages import tag_for

LABELS = ("id", "document", "domain")
ROLES = ("source", "reference", "translation", *LABELS, "ignore")
_WORDS = {
    "id": "id, key, segment, segment id, seg, seg id, segid, sentence id, string id, unit id, "
    "tuid, #, no, nr, number, line, segment number, segment no",
    "document": "document, doc, doc id, docid, document id, document name, file, "
    "filename, file name",
    "domain": "domain, genre, category, topic",
    "source": "source, src, original, input, quelle, quelltext, ausgangstext, origen",
    "reference": "reference, references, ref, target, tgt, trg, gold, human translation, "
    "reference translation, referenz, référence, referencia, ziel, zieltext, cible",
    "translation": "translation, translated, übersetzung, traduction, traducción",
    "text": "text, term, sentence",
    "system": "mt, mt output, machine translation, hypothesis, hyp, output, system output, "
    "candidate, prediction",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split(", ")}
_FILLERS = {"text", "term", "sentence", "segment", "string"}


class Meaning(NamedTuple):
    kind: str = ""
    """One of `_WORDS`, `language` for a heading that names nothing else, or empty if unknown."""
    name: str = ""
    """Of a reference or a system."""
    language: str | None = None


@lru_cache(maxsize=4096)
def meaning_of(heading: str) -> Meaning:
    """
    >>> meaning_of("Source text (DE-de)"), meaning_of("ref_B").name, meaning_of("German").language
    (Meaning(kind='source', name='', language='de-DE'), 'B', 'de')
    """
    heading = heading.strip().rstrip(":.")
    if len(heading) > 450:
        return Meaning()
    if re.fullmatch(r"[^@]+@[^@]+", heading) and not re.search(r"@.*\.[a-z]{2,}\b", heading):
        return Meaning("system", heading)
    if kind := _KINDS.get(" ".join(re.split(r"[\s_-]+", heading.lower()))):
        return Meaning(kind, heading if kind == "system" else "")
    if language := common_language(heading):
        return Meaning("language", language=language)
    return _compound(heading)


def _compound(heading: str) -> Meaning:
    """A role with a language or a name, as in `source_de` or `Reference 2 (German)`."""
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Za-z]{3})-(?=\w)", " ", heading.partition("(")[0]
    )
    words = [
        word for word in re.split(r"[\s_:\[\]]+", spaced) if word and word.lower() not in _FILLERS
    ]
    bracketed = heading.partition("(")[2].removesuffix(")")
    language = tag_for(bracketed) if bracketed else None
    kinds = [_KINDS.get(word.lower(), "") for word in words]
    kind = next((kind for kind in kinds if kind and kind not in LABELS), "")
    rest = " ".join(word for word, own in zip(words, kinds, strict=True) if not kind or own != kind)
    if (bracketed and not language) or len(words) > 3:
        return Meaning()
    if not language and (language := common_language(rest)):
        rest = ""
    if not kind:
        return Meaning("language", language=language) if language and not rest else Meaning()
    # "Source id" and "Reference comment" are about the text, and are not the text.
    if rest and (kind == "source" or not re.fullmatch(r"[A-Za-z]|\d+", rest)):
        return Meaning()
    return Meaning(kind, heading if kind == "system" else rest, language)


def common_language(spelling: str) -> str | None:
    """Only languages with a two-letter code: "Label", "Date" and "Day" are languages too."""
    tag = tag_for(spelling) if 1 < len(spelling) < 40 else None
    return tag if tag and len(tag.partition("-")[0]) == 2 else None


def meanings(headings: Sequence[str], file: InputFile, reading: Reading) -> list[Meaning]:
    """Of a whole header, with the user's choices and the expected languages applied."""
    found = [_in_pair(heading, reading) or meaning_of(heading) for heading in headings]
    for index, heading in enumerate(headings):
        # In an en-id table "id" is Indonesian, unless another column is the target.
        others = [meaning for meaning in found[:index] + found[index + 1 :] if meaning.kind]
        if meaning_of(heading).kind in ("id", "system") and found[index].kind == "language":
            texts = [meaning for meaning in others if meaning.kind not in LABELS]
            found[index] = meaning_of(heading) if len(texts) > 1 else found[index]
    if "text" in (kinds := [meaning.kind for meaning in found]):
        is_target = file.holds_targets or "source" in kinds
        found[kinds.index("text")] = Meaning("translation" if is_target else "source")
    chosen = chosen_columns(headings, file)
    replaced = {meaning.kind for meaning in chosen.values()} - {"system"}
    return [
        chosen[index]._replace(language=meaning.language)
        if index in chosen
        else (Meaning("ignore") if meaning.kind in replaced else meaning)
        for index, meaning in enumerate(found)
    ]


def _in_pair(heading: str, reading: Reading) -> Meaning | None:
    tag = tag_for(heading) if 1 < len(heading) < 40 else None
    if tag and (fits(tag, reading.source) or fits(tag, reading.target)):
        return Meaning("language", language=tag)
    return None


def chosen_columns(headings: Sequence[str], file: InputFile) -> dict[int, Meaning]:
    """The columns among these that `hints.columns` names."""
    folded, chosen = [heading.strip().casefold() for heading in headings], {}
    for choice in file.hints.columns:
        role, _, column = (part.strip() for part in choice.partition("="))
        if not column or not (role.lower() in ROLES or "@" in role):
            raise InputError(
                f"A column is chosen as ROLE=COLUMN, not {choice!r}. The roles are source, "
                "reference, translation, id, document, domain, ignore and SYSTEM@VERSION."
            )
        kind = "system" if "@" in role or role.lower() == "translation" else role.lower()
        index = int(column) - 1 if column.isdecimal() and len(column) < 9 else -1
        index = (
            folded.index(column.casefold()) if column.casefold() in folded and index < 0 else index
        )
        if 0 <= index < len(headings):
            name = role if "@" in role else headings[index].strip() * (kind == "system")
            chosen[index] = Meaning(kind, name)
    return chosen
