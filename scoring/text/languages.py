"""What a language's name and script mean for tokenising."""

import re
from collections.abc import Iterable
from functools import lru_cache

import langcodes

from scoring.errors import InputError

TOKENISERS = (
    "13a",
    "zh",
    "char",
    "none",
    "intl",
    "ja-mecab",
    "ko-mecab",
    "spm",
    "flores101",
    "flores200",
    "spBLEU-1K",
)
_CHINESE_SCRIPTS = {"Hans", "Hant", "Hani"}
_UNSPACED_SCRIPTS = _CHINESE_SCRIPTS | {
    "Jpan",
    "Hira",
    "Kana",
    "Thai",
    "Laoo",
    "Khmr",
    "Mymr",
    "Tibt",
}
_RIGHT_TO_LEFT_SCRIPTS = {"Arab", "Aran", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg"}
UNSPACED_CHARACTER = re.compile(
    "["
    "\u0e00-\u0fff"  # Thai, Lao, Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"  # kana and iteration marks
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "]"
)


@lru_cache(maxsize=1024)
def tag_for(spelling: str) -> str | None:
    """The BCP 47 tag for a code or an English name, if it is one.

    >>> [tag_for(s) for s in ("DE-de", "deu", "German", "Portuguese (Brazil)", "source")]
    ['de-DE', 'de', 'de', 'pt-BR', None]
    """
    spelling = spelling.strip()
    if re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", spelling, re.ASCII):
        return langcodes.standardize_tag(spelling) if _is_language(spelling) else None
    name, _, variety = (part.strip(" )") for part in spelling.partition("("))
    code = _code_for("language", name)
    subtag = variety and (_code_for("script", variety) or _code_for("territory", variety))
    if not code or (variety and not subtag):
        return None
    return langcodes.standardize_tag(f"{code}-{subtag}" if subtag else code)


def _is_language(tag: str) -> bool:
    return langcodes.tag_is_valid(tag) and bool(langcodes.get(tag).language)


def _code_for(category: str, name: str) -> str | None:
    from language_data import names

    # The lookup also accepts whatever merely begins with a name, as "German source" does.
    code = names.name_to_code(category, name)
    exact = names.normalize_name(name) in names.TRIES[f"und/name_to_{category}"]
    return code if exact else None


def standard_tag(spelling: str) -> str:
    tag = tag_for(spelling)
    if tag is None:
        raise InputError(f"Unknown language {spelling!r}. Use a code such as de, pt-BR or zh.")
    return tag


def split_pair(pair: str) -> tuple[str, str]:
    """Source and target of a language pair.

    >>> split_pair("de-en"), split_pair("en-US-pt-BR"), split_pair("de-DE:en")
    (('de', 'en'), ('en-US', 'pt-BR'), ('de-DE', 'en'))
    """
    sides = re.split(r"\s*(?:->|[:>/→])\s*", pair.strip())
    if len(sides) == 1:
        sides = _split_at_hyphen(pair.strip())
    if len(sides) != 2:
        raise InputError(
            f"Cannot tell the two languages in {pair!r}. Write source-target, such as de-en, "
            "or put a colon between them, such as en-US:pt-BR."
        )
    return standard_tag(sides[0]), standard_tag(sides[1])


def _split_at_hyphen(pair: str) -> list[str]:
    parts = pair.split("-") if "-" in pair else pair.split("_")
    if len(parts) <= 2:
        return parts
    splits = [["-".join(parts[:i]), "-".join(parts[i:])] for i in range(1, min(len(parts), 4))]
    valid = [sides for sides in splits if all(map(tag_for, sides))]
    # In en-pt-BR both "en-PT, br" and "en, pt-BR" are tags; only one keeps the case as typed.
    as_typed = [sides for sides in valid if sides == list(map(tag_for, sides))]
    choices = as_typed or valid
    return choices[0] if len(choices) == 1 else []


@lru_cache(maxsize=1024)
def same_language(one: str, other: str) -> bool:
    """Whether two tags name one language, whatever their region or script."""
    return langcodes.get(one).prefer_macrolanguage().language == (
        langcodes.get(other).prefer_macrolanguage().language
    )


@lru_cache(maxsize=1024)
def _script(tag: str | None) -> str | None:
    return langcodes.get(tag).maximize().script if tag else None


def is_unspaced(tag: str | None) -> bool:
    return _script(tag) in _UNSPACED_SCRIPTS


def direction(tag: str | None) -> str:
    return "rtl" if _script(tag) in _RIGHT_TO_LEFT_SCRIPTS else "ltr"


def default_tokeniser(tag: str | None) -> str:
    if _script(tag) in _CHINESE_SCRIPTS:
        return "zh"
    return "char" if is_unspaced(tag) else "13a"


def sacrebleu_tokeniser(tag: str | None) -> str:
    """The one that sacrebleu picks for the language's bare code."""
    language = langcodes.get(tag).language if tag else None
    return {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}.get(language or "", "13a")


def looks_unspaced(lines: Iterable[str]) -> bool:
    """Whether splitting these lines at spaces would give phrases instead of words."""
    text = " ".join(lines)
    return len(UNSPACED_CHARACTER.findall(text)) > max(len(text) / 4, 3 * text.count(" "))
