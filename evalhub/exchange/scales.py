"""Settles an imported criterion's scale. It is guessed only where the scores leave no doubt."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evalhub.corpora.models import Corpus
from evalhub.exchange import definitions
from evalhub.exchange.survey import SHORT_SCALE_TOP, CriterionScores
from evalhub.formats.files import InputFile
from evalhub.judging.imported.intake import PLAIN_CAMPAIGN
from evalhub.judging.models import Criterion
from evalhub.judging.protocols import BUILT_IN, Protocol

Range = tuple[float, float]

GIVEN = "given"
GUESSED = "from the scores"
_FIVE_POINTS = (1, 5)
_PERCENT = (0, 100)
_Z_SCORES = (-20, 20)
_NEARLY_ALL = 0.8  # the rest may be typing mistakes
_ENOUGH_TO_DOUBT = 3
_ENOUGH_TO_DOUBT_A_PART = 10
_ENOUGH_TO_MISS_THE_TOP = 20
_ENOUGH_TO_OVERRULE = 5


class Scale(NamedTuple):
    protocol: Protocol
    origin: str
    """Where it comes from, in words."""

    def __str__(self) -> str:
        return _in_words((self.protocol.low, self.protocol.high))


class ScaleFinder:
    def __init__(self, corpus: Corpus, file: InputFile, kind: str, scores: CriterionScores) -> None:
        """`kind` is the file's format."""
        self.corpus = corpus
        self.file = file
        self.kind = kind
        self.scores = scores
        self.name = scores.first.criterion
        self.values = np.asarray(scores.values)
        self.stored = Criterion.objects.filter(campaign__corpus=corpus, name=self.name).first()

    def settle(self, given: Range | None) -> Scale:
        scale = self._without_guessing()
        if given:
            scale = Scale(replace(scale.protocol, low=given[0], high=given[1]), GIVEN)
        elif not (scale.origin or self.stored):
            scale = self._for_a_new_criterion(scale.protocol)
        self._check_shape(scale.protocol)
        self._check_against_stored(scale)
        self._check_range(scale)
        if self.kind == "table" and not given:
            self._refuse_a_shorter_scale(scale)
        return scale

    def _without_guessing(self) -> Scale:
        """Its origin is empty if nothing but the criterion's name speaks of a scale."""
        first = self.scores.first
        if first.origin and first.origin.protocol:
            protocol = definitions.read(self.file, self.name, first.origin.protocol, first.line)
            return Scale(protocol, "as exported")
        if self.stored:
            return Scale(self.stored.protocol, f"as in the campaign {self.stored.campaign}")
        if self.kind == "mqm":
            return Scale(replace(BUILT_IN["mqm"], name=self.name), "built in")
        protocol = BUILT_IN.get(self.name, Protocol(self.name))
        if not first.origin or first.origin.campaign == PLAIN_CAMPAIGN:
            protocol = replace(protocol, whole_documents=not first.segment)
        if self.kind == "appraise" and self._fits(_PERCENT):
            return Scale(replace(protocol, low=_PERCENT[0], high=_PERCENT[1]), "Appraise's")
        return Scale(protocol, "")

    def _for_a_new_criterion(self, protocol: Protocol) -> Scale:
        is_built_in = self.name in BUILT_IN
        if is_built_in and self._fits((protocol.low, protocol.high)):
            return Scale(protocol, "built in")
        may_overrule = protocol.widget != "mqm" and len(self.values) >= _ENOUGH_TO_OVERRULE
        if (may_overrule or not is_built_in) and (evident := self._evident_scale()):
            return Scale(replace(protocol, low=evident[0], high=evident[1]), GUESSED)
        if is_built_in:
            return Scale(protocol, "built in")  # so that the first score outside it is named
        highest = self.scores.lines[self.values.argmax()]
        raise self.file.error(
            f"the scores of {self.name} run from {self.values.min():g} to {self.values.max():g} "
            f"(line {highest}), which does not tell their scale. Correct any mistakes, or give the "
            "scale, as with --scale 1-7."
        )

    def _evident_scale(self) -> Range | None:
        values = self.values
        if self._fits(_FIVE_POINTS):
            return _FIVE_POINTS
        if self._fits(_PERCENT) and np.median(values) > SHORT_SCALE_TOP and values.max() > 50:
            return _PERCENT
        if self._fits(_Z_SCORES) and values.min() < 0 < values.max() and (values % 1).any():
            return _Z_SCORES
        return None

    def _fits(self, scale: Range) -> bool:
        return bool(((scale[0] <= self.values) & (self.values <= scale[1])).all())

    def _check_shape(self, protocol: Protocol) -> None:
        first = self.scores.first
        is_plain = not first.origin or first.origin.campaign == PLAIN_CAMPAIGN
        if protocol.widget == "pair" and is_plain:
            raise self.file.error(
                f"{self.name} is a preference between two versions, which only EvalHub's own "
                "export can hold. If these are plain scores, name them otherwise, as with "
                "--criterion.",
                first.line,
            )
        if not first.segment and not protocol.whole_documents:
            cause = f"it has no segment, but {self.corpus} has {self.name} judged by segment."
            raise self.file.error(cause, first.line)
        if self.kind == "mqm" and not protocol.weights:
            raise self.file.error(f"{self.corpus} has {self.name} judged without marked errors.")

    def _check_against_stored(self, scale: Scale) -> None:
        """A corpus's results pool criteria by name, so one name has one scale."""
        if not self.stored or _measure(self.stored.protocol) == _measure(scale.protocol):
            return
        theirs = str(Scale(self.stored.protocol, ""))
        how = "in another way" if theirs == str(scale) else f"on the scale {theirs}, not {scale}"
        advice = "Give these scores another name, as with --criterion"
        if self.stored.campaign.name == PLAIN_CAMPAIGN:
            advice += ", or take back the earlier import if that was wrong"
        raise self.file.error(f"{self.corpus} has {self.name} judged {how}. {advice}.")

    def _check_range(self, scale: Scale) -> None:
        protocol = scale.protocol
        if protocol.widget == "mqm" and (self.values < 0).any():
            raise self.file.error(
                f"{self.name} is a penalty, where lower is better, so it cannot be negative. Turn "
                "the signs round, or name these scores otherwise, as with --criterion.",
                self.scores.lines[int(np.argmax(self.values < 0))],
            )
        outside = np.flatnonzero((self.values < protocol.low) | (self.values > protocol.high))
        if len(outside):
            raise self.file.error(
                f"the score {self.values[outside[0]]:g} is outside {self.name}'s scale, {scale} "
                f"({len(outside):,} of {len(self.values):,} are). Correct it or, if the scale is "
                f"another, give that, as with --scale{self._and_another_name()}.",
                self.scores.lines[outside[0]],
            )

    def _refuse_a_shorter_scale(self, scale: Scale) -> None:
        """Scores from 1 to 5 all fit a scale of 0 to 100, and would pass for dreadful ones."""
        if scale.protocol.widget == "mqm" or self.values.min() < 0:
            return
        if sign := self._sign_of_a_shorter_scale(scale.protocol.high):
            raise self.file.error(
                f"{sign}, but {self.name} has the scale {scale}. Give those scores' own scale, as "
                f"with --scale 1-5{self._and_another_name()}, or confirm with --scale={scale}."
            )

    def _sign_of_a_shorter_scale(self, high: float) -> str | None:
        count = len(self.values)
        if high <= SHORT_SCALE_TOP:
            is_longer = high > _FIVE_POINTS[1] and count >= _ENOUGH_TO_MISS_THE_TOP
            if is_longer and self._fits(_FIVE_POINTS):
                return f"all {count:,} of its scores lie from 1 to 5"
            return None
        low = np.count_nonzero(self.values <= SHORT_SCALE_TOP)
        if count >= _ENOUGH_TO_DOUBT and low >= _NEARLY_ALL * count:
            return f"{low:,} of its {count:,} scores are {SHORT_SCALE_TOP} or less"
        if part := self._part_on_a_shorter_scale():
            return f"all scores {part} lie from 1 to {SHORT_SCALE_TOP}"
        return None

    def _part_on_a_shorter_scale(self) -> str | None:
        """Sheets that were pasted together can differ in scale."""
        counts: Counter[tuple[str, bool]] = Counter()
        for (judge, system, is_short), count in self.scores.tally.items():
            counts[f"by {judge}", is_short] += count
            counts[f"for {system}", is_short] += count
        for (part, is_short), count in counts.items():
            if is_short and count >= _ENOUGH_TO_DOUBT_A_PART and not counts[part, False]:
                return part
        return None

    def _and_another_name(self) -> str:
        return " and another name for --criterion" if self.stored else ""


def _measure(protocol: Protocol) -> tuple[object, ...]:
    special = protocol.widget if protocol.widget in ("mqm", "pair") else ""
    return protocol.low, protocol.high, protocol.whole_documents, special


def _in_words(scale: Range) -> str:
    """As `--scale` takes it."""
    low, high = scale
    return f"{low:g}..{high:g}" if low < 0 else f"{low:g}-{high:g}"
