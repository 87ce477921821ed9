"""An endpoint's fields, from the options that its operation declares."""

from typing import Any, ClassVar

from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from rest_framework import serializers

from evalhub_client.options import Operation, Option

MOST_VALUES = 10_000


class Declared(serializers.Serializer):
    """A field that the class has itself, such as the id of an owner, comes before an option."""

    options: ClassVar[Operation] = ()

    def get_fields(self) -> dict[str, serializers.Field]:
        return {option.name: field_for(option) for option in self.options} | super().get_fields()

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        """What is left empty or null is not given."""
        if isinstance(data, QueryDict):
            data = MultiValueDict({name: sent for name, sent in data.lists() if sent != [""]})
        values = super().to_internal_value(data)
        return {name: value for name, value in values.items() if value is not None}


def field_for(option: Option) -> serializers.Field:
    settings: dict[str, Any] = {"help_text": option.help or option.label or None}
    if option.default is not None:
        settings["default"] = option.default
    else:
        settings["required"] = option.required
    if option.many:
        return serializers.ListField(child=_single(option), max_length=MOST_VALUES, **settings)
    return _single(option, **settings)


def _single(option: Option, **settings: Any) -> serializers.Field:
    if option.choices:
        return serializers.ChoiceField(list(option.choices), **settings)
    match option.kind:
        case "integer":
            return serializers.IntegerField(**_bounds(option), **settings)
        case "number" | "percent":
            return serializers.FloatField(**_bounds(option), **settings)
        case "flag":  # in a form an absent one would be read as false, unless it may be null
            return serializers.BooleanField(allow_null=True, **settings)
        case "date":
            return serializers.DateField(**settings)
        case "file":
            return serializers.FileField(allow_empty_file=True, **settings)
        case "json" | "pairs":
            return serializers.JSONField(**settings)
    return serializers.CharField(allow_blank=not option.required, **settings)


def _bounds(option: Option) -> dict[str, Any]:
    return {"min_value": option.low, "max_value": option.high}
