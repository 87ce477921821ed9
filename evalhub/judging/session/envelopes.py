"""What a judge's browser sends around an answer, whatever the protocol."""

from typing import Any, NamedTuple

from rest_framework import serializers

from evalhub.judging.session.fields import Flag, IfValid, checked_by, saying

NOT_AN_OBJECT = "An answer is a JSON object."
LONGEST_ANSWER_SECONDS = 600  # more than this is a break


class Envelope(NamedTuple):
    sequence: int | None
    """The number of the judge's assignment."""
    stay: bool
    """Whether the same item comes back, instead of the next."""
    saved: str | None
    """The mark of the stored answer that this one may replace. With none, it replaces any."""
    seconds: float | None


class EnvelopeSerializer(serializers.Serializer):
    sequence = IfValid(serializers.IntegerField(min_value=0, max_value=999_999_999))
    stay = Flag()
    saved = serializers.CharField(
        default=None,
        allow_blank=True,
        error_messages=saying("The mark of a saved answer is text."),
    )
    seconds = IfValid(serializers.FloatField(min_value=0))

    def validate_seconds(self, seconds: float | None) -> float | None:
        return None if seconds is None else min(LONGEST_ANSWER_SECONDS, seconds)


_serializer = EnvelopeSerializer(error_messages=saying(NOT_AN_OBJECT))


def envelope_of(sent: dict[str, Any]) -> Envelope:
    return Envelope(**checked_by(_serializer, sent))
