"""A page's form, from the options that its operation declares."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from django import forms

from evalhub_client.errors import Refused
from evalhub_client.options import Operation, Option, as_pairs

Choices = Iterable[tuple[Any, str]]


class DeclaredForm(forms.Form):
    """A field that the class has itself replaces the option of that name, or else comes first."""

    options: ClassVar[Operation] = ()

    def __init__(
        self, *arguments: Any, choices: Mapping[str, Choices] | None = None, **settings: Any
    ) -> None:
        """`choices` are what can be picked for an option here, where others would type a name."""
        super().__init__(*arguments, **settings)
        declared = {
            option.name: field_for(option, (choices or {}).get(option.name))
            for option in self.options
        }
        own = {name: field for name, field in self.fields.items() if name not in declared}
        self.fields = own | declared | self.fields
        self.order_fields(self.field_order)


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class PairsField(LinesField):
    def clean(self, value: Any) -> dict[str, str]:
        try:
            return as_pairs(super().clean(value))
        except Refused as error:
            raise forms.ValidationError(str(error)) from error


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(upload, initial) for upload in data or []]


def field_for(option: Option, choices: Choices | None = None) -> forms.Field:
    settings: dict[str, Any] = {
        "label": option.title,
        "help_text": option.help,
        "initial": option.default,
        "required": option.required,
    }
    if choices is None and option.choices:
        choices = [(choice, str(choice)) for choice in option.choices]
    if choices is not None:
        return _choice_field(option, list(choices), settings)
    if option.kind == "file":
        kind = SeveralFilesField if option.many else forms.FileField
        return kind(allow_empty_file=True, **settings)
    if option.many or option.kind == "pairs":
        settings["help_text"] = f"{option.help} One a line."
        return (PairsField if option.kind == "pairs" else LinesField)(**settings)
    return _single(option, settings)


def _choice_field(option: Option, choices: list[tuple[Any, str]], settings: Any) -> forms.Field:
    if option.many:
        widget = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=choices, widget=widget, **settings)
    if option.default is None and not option.required:
        choices.insert(0, ("", option.unset))
    coerce: Any = int if option.kind == "integer" else str
    empty = option.default or ""
    return forms.TypedChoiceField(choices=choices, coerce=coerce, empty_value=empty, **settings)


def _single(option: Option, settings: Any) -> forms.Field:
    bounds: dict[str, Any] = {"min_value": option.low, "max_value": option.high}
    match option.kind:
        case "integer":
            return forms.IntegerField(**bounds, **settings)
        case "number" | "percent":
            return forms.FloatField(**bounds, **settings)
        case "date":
            return forms.DateField(widget=forms.DateInput({"type": "date"}), **settings)
        case "flag" if option.default is None:
            answers = [("", option.unset), ("true", "Yes"), ("false", "No")]
            return forms.NullBooleanField(widget=forms.Select(choices=answers), **settings)
        case "flag":
            return forms.BooleanField(**settings)
    return forms.CharField(**settings)
