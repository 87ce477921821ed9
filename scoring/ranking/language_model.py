"""Language models, which KenLM reads and queries."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import kenlm
import numpy as np

from scoring.arrays import Array
from scoring.errors import InputError
from scoring.ranking import kneser_ney


class LanguageModel:
    """An ARPA or KenLM binary file. One that is `cased` is given text with its capitals."""

    def __init__(self, path: Path, cased: bool = False) -> None:
        self.path = path
        self.cased = cased
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        try:
            self._model = kenlm.Model(str(path), config)
        except (OSError, UnicodeDecodeError) as error:  # its message quotes the file's bytes
            reason = re.sub(r"(?s)^.* threw \w+( because `.*?')?\. ", "", str(error))[:200].rstrip(
                ")"
            )
            raise InputError(
                f"This is not a language model that KenLM can read: {reason}"
            ) from error

    @classmethod
    def estimate(cls, lines: Iterable[str], path: Path, order: int = 5) -> "LanguageModel":
        write_model(lines, path, order)
        return cls(path)

    def log_probabilities(self, lines: Sequence[str]) -> Array:
        """In base 10, of each line with its end. Tokens are separated by spaces."""
        return np.fromiter(map(self._model.score, lines), float, len(lines))

    def perplexity(self, lines: Sequence[str]) -> float:
        tokens = sum(len(line.split()) + 1 for line in lines)
        return float(10 ** (-self.log_probabilities(lines).sum() / tokens))


def write_model(lines: Iterable[str], path: Path, order: int = 5) -> None:
    from scoring.ranking import arpa

    with path.open("wb") as file:
        arpa.write(kneser_ney.estimate(lines, order), file)
