"""The settings that change a score."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scoring.errors import InputError
from scoring.text import languages


@dataclass(frozen=True, eq=False)
class Background:
    """Word frequencies of a general corpus, against which LTV finds a document's salient words."""

    words: Mapping[str, tuple[int, int]]
    """For each word, its occurrences and the number of documents that have it."""
    total_words: int
    total_documents: int

    @cached_property
    def digest(self) -> str:
        content = json.dumps([self.total_words, self.total_documents, sorted(self.words.items())])
        return hashlib.sha256(content.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Options:
    language: str | None = None
    """The target language, as a code or a name. It picks the tokenisers."""
    tokeniser: str | None = None
    """One of sacrebleu's, for BLEU. `none` tells LTV too that the text is already tokenised."""
    lowercase: bool = False
    """Whether BLEU ignores case."""
    normalise: bool = True
    """Whether text is put in Unicode NFC, so that composed and decomposed letters match."""
    background: Background | None = None
    glossary: Sequence[tuple[str, str]] = ()
    """Source and target terms, for the metric `terms`."""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Values for the settings that metrics accept, by name."""

    def __post_init__(self) -> None:
        if self.language:
            object.__setattr__(self, "language", languages.standard_tag(self.language))
        if self.tokeniser and self.tokeniser not in languages.TOKENISERS:
            known = ", ".join(languages.TOKENISERS)
            raise InputError(f"Unknown tokeniser {self.tokeniser!r}. Choose one of: {known}.")
