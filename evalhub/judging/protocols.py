"""A protocol is data: what is shown, what is asked, and which widget takes the answer."""

import math
import re
from dataclasses import dataclass, field, fields, replace
from typing import Any

from evalhub.formats.limits import NAME_CHARACTERS
from evalhub.formats.records import is_storable
from scoring import InputError

WIDGETS = ("scale", "slider", "spans", "mqm", "pair")
SHOWN = ("nothing", "source", "reference", "both")
MAX_POINTS = 10  # each has a digit key


@dataclass(frozen=True)
class Protocol:
    name: str
    question: str = ""
    widget: str = "scale"
    low: float = 1
    high: float = 5
    anchors: list[str] = field(default_factory=list)
    """Words for each point of a scale, or for evenly spaced points of a slider, lowest first."""
    shows: str = "source"
    """What the judge sees besides the translation."""
    whole_documents: bool = False
    """Every version of a document side by side, instead of one segment at a time."""
    categories: list[str] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    """By severity, by category, or by `severity/category`. The most specific counts."""

    @property
    def higher_is_better(self) -> bool:
        return self.widget != "mqm"

    @property
    def severities(self) -> list[str]:
        return [name for name in self.weights if "/" not in name and name not in self.categories]

    def penalty(self, errors: list[dict[str, Any]]) -> float:
        return round(sum(self._weight(error["severity"], error["category"]) for error in errors), 9)

    def imported_penalty(self, errors: list[dict[str, Any]]) -> float:
        """For annotations made elsewhere, whose labels need not be this protocol's."""
        return round(sum(self._imported_weight(x["severity"], x["category"]) for x in errors), 9)

    def _imported_weight(self, severity: str, category: str) -> float:
        """Labels that have no weight of their own are read as Google's viewer, Marot, does."""
        if category in self.weights or f"{severity}/{category}" in self.weights:
            return self._weight(severity, category)
        label = f"{severity}:{category}".lower()
        if severity == "neutral":
            return self.weights.get("neutral", 0)
        if re.match("minor:.*punctuation|trivial:", label):
            return self.weights.get("trivial", self._weight("minor", "Fluency/Punctuation"))
        if re.search(":source|reinterpretation", label):  # no fault of the translation
            return 0
        if re.search("non.translation", label):
            return self._weight("major", "Non-translation")
        if severity == "critical" and severity not in self.weights:
            return self._weight("major", category)
        return self._weight(severity, category)

    def _weight(self, severity: str, category: str) -> float:
        for key in (f"{severity}/{category}", category, severity):
            if key in self.weights:
                return self.weights[key]
        raise InputError(f"The severity {severity!r} is not one of: {', '.join(self.severities)}.")


_QUALITY = ["Nonsense", "Some meaning kept", "Most meaning kept", "Perfect"]
_MQM_CATEGORIES = {
    "Accuracy": ["Mistranslation", "Omission", "Addition", "Untranslated text"],
    "Fluency": ["Grammar", "Spelling", "Punctuation", "Register", "Inconsistency"],
    "Terminology": ["Inappropriate for context", "Inconsistent use of terminology"],
    "Style": ["Awkward"],
}
BUILT_IN = {
    protocol.name: protocol
    for protocol in [
        Protocol(
            "fluency",
            "How much does this read like fluent text by a native speaker?",
            anchors=["Incomprehensible", "Hard to read", "Non-native", "Good", "Flawless"],
            shows="nothing",
        ),
        Protocol(
            "adequacy",
            "How much of the meaning can you find in the translation?",
            anchors=["None", "Little", "Much", "Most", "All"],
            shows="reference",
        ),
        Protocol(
            "usability",
            "How usable is each version for getting business done?",
            anchors=["Unusable", "Barely usable", "Usable with effort", "Usable", "Fully usable"],
            shows="reference",
            whole_documents=True,
        ),
        Protocol(
            "da", "How well does the translation express the meaning?", "slider", 0, 100, _QUALITY
        ),
        Protocol(
            "esa",
            "Mark the errors in the translation, then score it.",
            "spans",
            0,
            100,
            _QUALITY,
            weights={"minor": 1, "major": 5},
        ),
        Protocol(
            "mqm",
            "Mark each error in the translation, with its kind and severity.",
            "mqm",
            0,
            10_000,
            categories=[
                *(f"{group}/{kind}" for group, kinds in _MQM_CATEGORIES.items() for kind in kinds),
                "Locale convention",
                "Other",
                "Non-translation",
            ],
            weights={
                "minor": 1,
                "major": 5,
                "neutral": 0,
                "minor/Fluency/Punctuation": 0.1,
                "Non-translation": 25,
            },
        ),
        Protocol("pairwise", "Which translation is better?", "pair", 0, 100),
    ]
}


def protocol_from(wanted: str | dict[str, Any]) -> Protocol:
    """A built-in's name, or fields that change that built-in or make a new criterion."""
    given: dict[str, Any] = {"name": wanted} if isinstance(wanted, str) else wanted
    if not isinstance(given, dict) or not isinstance(given.get("name"), str):
        raise InputError("A criterion is a name, or an object with a name.")
    if unknown := set(given) - {one.name for one in fields(Protocol)}:
        raise InputError(f"A criterion has no field {sorted(unknown)[0]!r}.")
    name = given["name"].strip().lower()
    if name not in BUILT_IN and not given.get("question"):
        raise InputError(
            f"The criterion {name!r} needs a question, unless it is one of: {', '.join(BUILT_IN)}."
        )
    protocol = replace(BUILT_IN.get(name, Protocol(name)), **given | {"name": name})
    if problem := _wrong_type(protocol) or _inconsistency(protocol):
        raise InputError(f"The criterion {name!r} {problem}.")
    return protocol


def _wrong_type(p: Protocol) -> str:
    if not (
        isinstance(p.anchors, list)
        and isinstance(p.categories, list)
        and isinstance(p.weights, dict)
    ):
        return "needs lists of anchors and categories, and an object of weights"
    texts = [p.name, p.question, *p.anchors, *p.categories, *p.weights]
    if not all(isinstance(text, str) and is_storable(text) for text in texts):
        return "needs text for its question, anchors and categories"
    numbers = [p.low, p.high, *p.weights.values()]
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in numbers):
        return "needs numbers for its scale and weights"
    return ""


def _inconsistency(p: Protocol) -> str:
    points = p.high - p.low + 1
    if not 0 < len(p.name) <= NAME_CHARACTERS:
        return f"needs a name of 1 to {NAME_CHARACTERS} characters"
    if p.widget not in WIDGETS:
        return f"needs a widget from: {', '.join(WIDGETS)}"
    if p.shows not in SHOWN:
        return f"must show one of: {', '.join(SHOWN)}"
    if p.low >= p.high or p.low % 1 or p.high % 1:
        return "needs a scale of whole numbers, from low to high"
    if p.widget == "scale" and points > MAX_POINTS:
        return f"has more than {MAX_POINTS} points, so it needs the slider"
    if p.widget == "scale" and len(p.anchors) not in (0, points):
        return "needs an anchor for each point"
    if p.widget in ("spans", "mqm") and not p.severities:
        return "needs weights for its severities"
    if p.widget == "mqm" and not p.categories:
        return "needs categories"
    if p.whole_documents and p.widget != "scale":
        return "can show whole documents only with a scale"
    return ""


def parse_scale(text: str) -> tuple[float, float]:
    """Such as 1-5, 0..100 or -3-3."""
    found = re.fullmatch(
        r"\s*(-?\d{1,9}(?:\.\d+)?)\s*(?:-|–|\.\.|:|to)\s*(-?\d{1,9}(?:\.\d+)?)\s*", text
    )
    if not found or float(found[1]) >= float(found[2]):
        raise InputError(f"A scale is written low-high, such as 1-5, not {text!r}.")
    return float(found[1]), float(found[2])
