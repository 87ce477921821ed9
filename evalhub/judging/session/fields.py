"""Serializer fields for the judge's page, where a refusal is one plain sentence."""

from typing import Any

from rest_framework import serializers

from scoring import InputError

_FAULTS = ("required", "null", "invalid", "invalid_choice", "not_a_list")
_LIMITS = ("min_value", "max_value", "max_length")


def saying(message: str) -> dict[str, Any]:
    """The `error_messages` of a field that says the same whatever is wrong with it."""
    return dict.fromkeys(_FAULTS + _LIMITS, message)


def checked_by(serializer: serializers.Serializer, sent: object) -> dict[str, Any]:
    """Unlike `is_valid`, this leaves nothing on the serializer, so threads can share one."""
    try:
        return serializer.run_validation(sent)
    except serializers.ValidationError as error:
        raise InputError(_first_message(error.detail)) from error


def _first_message(detail: object) -> str:
    if isinstance(detail, dict):
        detail = list(detail.values())
    return _first_message(detail[0]) if isinstance(detail, list) else str(detail)


class WholeNumber(serializers.IntegerField):
    """DRF's own would also take "5" and 5.0."""

    def to_internal_value(self, data: object) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


class Comment(serializers.CharField):
    """Characters that the database cannot hold are no reason to refuse an answer."""

    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return data.replace("\0", "").encode(errors="replace").decode().strip()


class Flag(serializers.Field):
    """Anything but `true` is false."""

    def run_validation(self, data: object = None) -> bool:
        return data is True


class IfValid(serializers.Field):
    """What `child` refuses counts as not sent."""

    def __init__(self, child: serializers.Field) -> None:
        super().__init__()
        self.child = child

    def run_validation(self, data: object = None) -> Any:
        try:
            return self.child.run_validation(data)
        except serializers.ValidationError:
            return None
