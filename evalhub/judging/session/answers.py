"""Checks what a judge's browser sends, and turns it into scores."""

from typing import Any, NamedTuple

from rest_framework import serializers

from evalhub.judging.protocols import Protocol
from evalhub.judging.session.fields import Comment, Flag, WholeNumber, checked_by, saying
from scoring import InputError

MAX_SPANS = 200
MAX_COMMENT = 5000
_PAIR_SCORES = {"first": [100, 0], "tie": [50, 50], "second": [0, 100]}
_SCORE_EACH = "Give each translation a score."
_OUTSIDE = "An error must lie inside the translation."
_NO_LIST = f"Errors are a list of {MAX_SPANS} at most."
_UNLABELLED = "Give each error its kind and severity."


class Answer(NamedTuple):
    scores: list[float]
    """For the texts in the order shown. Empty for a skip."""
    spans: list[dict[str, Any]]
    comment: str


class RemarkSerializer(serializers.Serializer):
    """What any answer may have, and all that a skip has."""

    skip = Flag()
    comment = Comment(
        default="",
        allow_blank=True,
        max_length=MAX_COMMENT,
        error_messages=saying(f"A comment is text of {MAX_COMMENT:,} characters at most."),
    )

    def validate(self, remark: dict[str, Any]) -> dict[str, Any]:
        if remark["skip"] and not remark["comment"]:
            raise serializers.ValidationError("Please say why you are skipping this one.")
        return remark


class SpanSerializer(serializers.Serializer):
    """Offsets count code points, and the end is exclusive. Missing text has neither."""

    start = WholeNumber(default=None, allow_null=True, min_value=0, error_messages=saying(_OUTSIDE))
    end = WholeNumber(default=None, allow_null=True, error_messages=saying(_OUTSIDE))

    def __init__(self, protocol: Protocol) -> None:
        super().__init__(error_messages=saying(_NO_LIST))
        unlabelled = saying(_UNLABELLED)
        self.fields["severity"] = serializers.ChoiceField(
            protocol.severities, error_messages=unlabelled
        )
        if protocol.categories:
            category = serializers.ChoiceField(protocol.categories, error_messages=unlabelled)
        else:
            category = serializers.ChoiceField(
                [""], default="", allow_null=True, error_messages=unlabelled
            )
        self.fields["category"] = category

    def validate_category(self, category: str | None) -> str:
        return category or ""

    def validate(self, span: dict[str, Any]) -> dict[str, Any]:
        if span["start"] is None and span["end"] is None:
            return span
        if span["start"] is None or span["end"] is None or span["start"] >= span["end"]:
            raise serializers.ValidationError(_OUTSIDE)
        return span


class RatingSerializer(serializers.Serializer):
    """It has the fields that the protocol's widget fills, and passes over all others."""

    def __init__(self, protocol: Protocol) -> None:
        super().__init__()
        if protocol.widget in ("spans", "mqm"):
            self.fields["spans"] = serializers.ListField(
                child=SpanSerializer(protocol),
                default=list,
                max_length=MAX_SPANS,
                error_messages=saying(_NO_LIST),
            )
        if protocol.widget == "pair":
            self.fields["choice"] = serializers.ChoiceField(
                list(_PAIR_SCORES), error_messages=saying("Choose the first, the second or a tie.")
            )
        elif protocol.widget != "mqm":
            off_scale = f"A score is a whole number from {protocol.low:g} to {protocol.high:g}."
            score = WholeNumber(
                min_value=int(protocol.low),
                max_value=int(protocol.high),
                error_messages=saying(off_scale),
            )
            self.fields["scores"] = serializers.ListField(
                child=score, error_messages=saying(_SCORE_EACH)
            )


class Checker:
    """Keep one for each protocol: making a serializer's fields costs more than using them."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._remark = RemarkSerializer()
        self._rating = RatingSerializer(protocol)

    def answer(self, texts: list[str], sent: dict[str, Any]) -> Answer:
        """`texts` are the translations that the judge was shown."""
        remark = checked_by(self._remark, sent)
        if remark["skip"]:
            return Answer([], [], remark["comment"])
        rating = checked_by(self._rating, sent)
        spans = rating.get("spans", [])
        if any(span["end"] is not None and span["end"] > len(texts[0]) for span in spans):
            raise InputError(_OUTSIDE)
        if self._protocol.widget == "mqm":
            return Answer([self._protocol.penalty(spans)], spans, remark["comment"])
        if self._protocol.widget == "pair":
            return Answer(list(_PAIR_SCORES[rating["choice"]]), [], remark["comment"])
        if len(rating["scores"]) != len(texts):
            raise InputError(_SCORE_EACH)
        return Answer(rating["scores"], spans, remark["comment"])


def choice_of(scores: list[float]) -> str | None:
    return next((choice for choice, same in _PAIR_SCORES.items() if same == scores), None)
