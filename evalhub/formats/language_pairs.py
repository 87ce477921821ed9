"""Keeps the objects of one language pair, where each object names its own."""

from collections.abc import Callable
from functools import lru_cache

import langcodes

from evalhub.formats.files import InputFile
from evalhub.formats.json_values import Fields, Objects
from evalhub.formats.multilingual import fits
from evalhub.formats.records import Reading
from scoring import InputError
from scoring.text.languages import split_pair

LanguagePair = tuple[str, str]
_PAIRS_LISTED = 100


def take_pair(fields: Fields) -> LanguagePair | None:
    """Removes `lp`, or `src_lang` and `tgt_lang`, if they name languages."""
    if pair := pair_for(str(fields.get("lp", ""))):
        del fields["lp"]
    elif pair := pair_for(f"{fields.get('src_lang', '')}:{fields.get('tgt_lang', '')}"):
        del fields["src_lang"], fields["tgt_lang"]
    return pair


@lru_cache(maxsize=1024)
def pair_for(spelling: str) -> LanguagePair | None:
    try:
        return split_pair(spelling)
    except InputError:
        return None


def of_one_pair(
    file: InputFile,
    reading: Reading,
    objects: Objects,
    take: Callable[[Fields], LanguagePair | None] = take_pair,
) -> Objects:
    """Those of the expected pair or, if none is expected, of the file's only one."""
    expected = reading.source, reading.target
    seen: dict[LanguagePair, None] = {}
    chosen: LanguagePair | None = None
    is_ambiguous = False
    for line, fields in objects:
        pair = take(fields)
        if pair and pair != chosen and pair not in seen:
            if len(seen) < _PAIRS_LISTED:
                seen[pair] = None
            if not _fits(pair, expected) or chosen == expected:
                reading.notice(file, "the rows of other language pairs are left out.")
            elif chosen:
                is_ambiguous = True  # the rest is read only to list its pairs
            else:
                chosen = pair
                reading.note_language("source", _shortened(pair[0]), file)
                reading.note_language("target", _shortened(pair[1]), file)
        if pair in (chosen, None) and not is_ambiguous:
            yield line, fields
    if is_ambiguous or (seen and not chosen):
        cause = "it has several language pairs" if chosen else "it lacks the expected languages"
        listed = ", ".join(f"{source}:{target}" for source, target in seen)
        raise file.error(f"{cause}. Give the language pair, from: {listed}.")


def _fits(pair: LanguagePair, expected: tuple[str | None, str | None]) -> bool:
    return all(not wanted or fits(tag, wanted) for tag, wanted in zip(pair, expected, strict=True))


def _shortened(tag: str) -> str:
    """WMT gives every language a region, though de-DE says no more than de.

    >>> [_shortened(tag) for tag in ("de-DE", "pt-PT", "ar-EG")]
    ['de', 'pt-PT', 'ar-EG']
    """
    language, _, region = tag.partition("-")
    is_implied = language.upper() == region == langcodes.get(language).maximize().territory
    return language if is_implied else tag
