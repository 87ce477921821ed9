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
ROLES = ("source", "reference", "translation", *LABELS, "attribute", "excluded", "ignore")
ATTRIBUTE_PREFIX = "attribute: "
"""Marks an exported attribute whose name would be taken for something else."""
_WORDS = {
    "id": "id, key, segment, segment id, seg, seg id, segid, sentence id, string id, unit id, "
    "custom id, tuid, #, no, nr, number, line, segment number, segment no",
    "document": "document, doc, doc id, docid, document id, document name, file, "
    "filename, file name",
    "domain": "domain, genre, category, topic",
    "source": "source, src, original, input, quelle, quelltext, ausgangstext, origen",
    "reference": "reference, references, ref, target, tgt, trg, gold, human translation, "
    "reference translation, referenz, référence, referencia, ziel, zieltext, cible",
    "translation": "translation, translated, übersetzung, traduction, traducción",
    "excluded": "excluded",
    "text": "text, term, sentence",
    "system": "mt, mt output, machine translation, hypothesis, hyp, output, system output, "
    "candidate, prediction",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split(", ")}
NOT_TEXTS = (*LABELS, "attribute", "excluded")
_REFERENCE_WORDS = re.compile(r"ref|réf|gold|human", re.IGNORECASE)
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
    if heading.lower().startswith(ATTRIBUTE_PREFIX):
        return Meaning("attribute", heading[len(ATTRIBUTE_PREFIX) :].strip())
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
    kind = next((kind for kind in kinds if kind and kind not in NOT_TEXTS), "")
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
            texts = [meaning for meaning in others if meaning.kind not in NOT_TEXTS]
            if len(texts) > 1:
                found[index] = meaning_of(heading)
    chosen = chosen_columns(headings, file)
    if not any(meaning.kind == "system" for meaning in chosen.values()):
        for index in _headed_by_version(headings, found, reading.version):
            found[index] = Meaning("system", reading.version)
    if "text" in (kinds := [meaning.kind for meaning in found]):
        is_target = file.holds_targets or "source" in kinds
        found[kinds.index("text")] = Meaning("translation" if is_target else "source")
    replaced = {meaning.kind for meaning in chosen.values()} - {"system", "attribute"}
    for index, meaning in enumerate(found):
        if index in chosen:
            found[index] = chosen[index]._replace(language=meaning.language)
        elif meaning.kind in replaced:
            found[index] = Meaning("ignore")
    return found


def _headed_by_version(headings: Sequence[str], found: list[Meaning], version: str) -> list[int]:
    """The one column that is headed as `DeepL 2`, or else `DeepL` or `DeepL output`."""
    system, _, label = version.partition("@")
    if not system or any(meaning.name == version for meaning in found):
        return []
    spellings = {
        index: [word for word in _words_in(heading) if not _describes_output(word, system)]
        for index, heading in enumerate(headings)
        if found[index].kind in ("", "system")
    }
    for wanted in (
        _words_in(f"{system} {label}"),
        _words_in(f"{system} v{label}"),
        _words_in(system),
    ):
        fitting = [index for index, words in spellings.items() if words and words == wanted]
        if len(fitting) == 1:
            return fitting
    return []


def _words_in(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _describes_output(word: str, system: str) -> bool:
    describes = _KINDS.get(word) in ("system", "translation") or common_language(word)
    return bool(describes) and word not in _words_in(system)


def attribute_heading(name: str) -> str:
    """One that is read back as that attribute."""
    is_taken = meaning_of(name).kind or name.lower() in ("codes", "attributes", "translations")
    return f"{ATTRIBUTE_PREFIX}{name}" if is_taken else name


def says_reference(heading: str) -> bool:
    """Unlike `target` or a language, which a system's output is headed by too."""
    return meaning_of(heading).kind == "reference" and bool(_REFERENCE_WORDS.search(heading))


def _in_pair(heading: str, reading: Reading) -> Meaning | None:
    tag = tag_for(heading) if 1 < len(heading) < 40 else None
    if tag and (fits(tag, reading.source) or fits(tag, reading.target)):
        return Meaning("language", language=tag)
    return None


def chosen_columns(headings: Sequence[str], file: InputFile) -> dict[int, Meaning]:
    """The columns among these that `hints.columns` names."""
    folded = [heading.strip().casefold() for heading in headings]
    chosen = {}
    for choice in file.hints.columns:
        role, _, column = (part.strip() for part in choice.partition("="))
        if not column or (meaning := _meaning_of_role(role)) is None:
            raise InputError(
                f"A column is chosen as ROLE=COLUMN, not {choice!r}. The roles are "
                f"{', '.join(ROLES)}, translation:SYSTEM and SYSTEM@VERSION."
            )
        if column.isdecimal() and len(column) < 9:
            index = int(column) - 1
        else:
            index = folded.index(column.casefold()) if column.casefold() in folded else -1
        if 0 <= index < len(headings):
            if meaning.kind == "system" and not meaning.name:
                meaning = meaning._replace(name=headings[index].strip())
            chosen[index] = meaning
    return chosen


def _meaning_of_role(role: str) -> Meaning | None:
    kind, _, name = role.partition(":")
    if kind.lower() == "translation":
        return Meaning("system", name.strip())
    if "@" in role:
        return Meaning("system", role)
    return Meaning(role.lower()) if role.lower() in ROLES else None
