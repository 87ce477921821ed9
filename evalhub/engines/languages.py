"""A corpus's languages in a service's own codes.

A source may be of any variety, since services read them all. A target may not: text in another
variety than the references would be scored as full of errors.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import langcodes
from langcodes import Language

from scoring import InputError
from scoring.text.languages import standard_tag

_WORLD = "001"
_PLAIN_REGIONS = {"ar": {_WORLD}, "pt": {"PT"}, "zh": {"CN", "SG"}}
"""Where the services' plain code differs from Unicode's guess, which is Egypt, Brazil and China."""
_LATIN_AMERICA = "419 AR BO BR BZ CL CO CR CU DO EC GT HN MX NI PA PE PR PY SV US UY VE"


def chosen_codes(setting: str) -> dict[str, str]:
    """An engine's `language_codes`, by standard tag."""
    codes = {}
    for entry in filter(str.strip, setting.split(",")):
        tag, _, code = (part.strip() for part in entry.partition("="))
        if not re.fullmatch(r"\w[\w ()-]*", code):
            raise InputError("Language codes are written as de-AT=de, with commas between them.")
        codes[standard_tag(tag)] = code
    return codes


def variety(language: Language) -> str:
    """Its tag without what goes without saying: cmn-Hans-CN is zh, and zh-TW is zh-Hant."""
    language = language.prefer_macrolanguage()
    name = str(language.language)
    script = language.maximize().script
    usual = Language.make(name).maximize()
    region = language.territory
    if name == "zh" and script == "Hant":
        plain_regions = {"TW", "HK", "MO"}
    else:
        plain_regions = _PLAIN_REGIONS.get(name, {str(usual.territory), _WORLD})
    # Serbian has two scripts in daily use, and no service says which one it writes.
    script_matters = script != usual.script or (name == "sr" and language.script is not None)
    parts = [name, script if script_matters else None, None if region in plain_regions else region]
    return "-".join(filter(None, [*parts, *(language.variants or ())]))


def lacking(engine: str, target: Language, nearest: str) -> InputError:
    return InputError(
        f"{engine} has no {name_of(target)}. To score another variety in its place, say so in the "
        f"engine's language codes, such as {target}={nearest}."
    )


def name_of(language: Language) -> str:
    """In English, as a model is told it."""
    if variety(language) == "fa-AF":
        return "Dari"
    return " ".join([language.display_name(), *(f"({one})" for one in language.variants or ())])


@dataclass(frozen=True)
class CodeTable:
    """Where a service's codes are not the standard ones. It refuses a language that it lacks."""

    service: str
    both: Mapping[str, str]
    targets: Mapping[str, str] = field(default_factory=dict)

    def source(self, language: Language) -> str:
        tag = variety(language)
        name = tag.partition("-")[0]
        return self.both.get(tag) or self.both.get(name, name)

    def target(self, language: Language) -> str:
        tag = variety(language)
        if code := self.targets.get(tag) or self.both.get(tag):
            return code
        name = tag.partition("-")[0]
        if tag != name:
            raise lacking(self.service, language, self.target(langcodes.get(name)))
        return name


DEEPL = CodeTable(
    "DeepL",
    both={"fa-AF": "prs", "fil": "tl", "kok": "gom", "ku": "kmr", "no": "nb"},
    targets={
        "de-CH": "de-CH",
        "en": "en-US",
        "fr-CA": "fr-CA",
        "pt-BR": "pt-BR",
        "zh": "zh-Hans",
        "zh-Hant": "zh-Hant",
        **dict.fromkeys(["en-GB", "en-IE", "en-AU", "en-NZ"], "en-GB"),
        **dict.fromkeys(["pt", "pt-AO", "pt-CV", "pt-GW", "pt-MZ", "pt-ST", "pt-TL"], "pt-PT"),
        **{f"es-{region}": "es-419" for region in _LATIN_AMERICA.split()},
    },
)
LIBRETRANSLATE = CodeTable(
    "LibreTranslate",
    both={"fil": "tl", "no": "nb", "pt-BR": "pt-BR", "zh": "zh-Hans", "zh-Hant": "zh-Hant"},
)
