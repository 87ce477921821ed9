from functools import cached_property
from typing import Any

import langcodes

from evalhub.engines.connectors.base import HttpConnector
from evalhub.engines.languages import lacking, variety
from evalhub.engines.models import Engine

_CODES = {"arb": "ara", "cmn": "zho", "fil": "tgl", "no": "nob"}
_UNMARKED = {"en-GB"}
"""Apertium's plain English is British. It marks the American kind as eng_US."""


class Apy(HttpConnector):
    """It takes text for HTML unless it is told otherwise, and marks unknown words with a star."""

    at_once = 2

    def __init__(self, engine: Engine, source: str, target: str) -> None:
        super().__init__(engine, source, target)
        self.wanted = langcodes.get(target)

    def source_code(self, language: langcodes.Language) -> str:
        return _CODES.get(str(language.language)) or language.to_alpha3()

    def target_code(self, language: langcodes.Language) -> str:
        """Such as cat_valencia or por_BR."""
        marks = [*(language.variants or ()), language.territory, language.script]
        mark = next(filter(None, marks), None)
        plain = self.source_code(language)
        return f"{plain}_{mark}" if mark else plain

    def translate(self, texts: list[str]) -> list[str]:
        form = {"langpair": self._pair, "q": texts[0], "format": "txt", "markUnknown": "no"}
        return [self.post("/translate", data=form)["responseData"]["translatedText"].strip()]

    def error_in(self, answer: Any) -> Any:
        if answer.get("responseStatus", 200) != 200 or answer.get("status") == "error":
            return answer
        return super().error_in(answer)

    @cached_property
    def _pair(self) -> str:
        """Asked for a variety that it lacks, APy gives the plain language without a word."""
        target = self.target
        plain = self.target.partition("_")[0]
        if target != plain and target not in self._installed_targets():
            tag = variety(self.wanted)
            if "-" in tag and tag not in _UNMARKED:
                raise lacking("This APy server", self.wanted, plain)
            self.target = plain
        return f"{self.source}|{self.target}"

    def _installed_targets(self) -> set[str]:
        pairs = self.post("/listPairs", data={"q": "pairs"})["responseData"]
        return {one["targetLanguage"] for one in pairs if one["sourceLanguage"] == self.source}
