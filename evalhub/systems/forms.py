import json
import re
from contextlib import suppress
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from evalhub.systems import order
from evalhub.systems.models import Version

_ENTRY = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^=]*)\s*=(.*)')


class MetadataField(forms.Field):
    """Lines of `key = value`. What would not read back as the same text is JSON."""

    widget = UnfoldAdminTextareaWidget({"rows": 3})

    def prepare_value(self, value: Any) -> str:
        if not isinstance(value, dict):
            return str(value or "")
        return "\n".join(f"{_spelt(key, '=')} = {_spelt(item)}" for key, item in value.items())

    def to_python(self, value: Any) -> dict[str, Any]:
        lines = [_ENTRY.fullmatch(line) for line in (value or "").splitlines() if line.strip()]
        if not all(lines):
            raise forms.ValidationError("Write each line as key = value.")
        return {str(_read(line[1])): _read(line[2]) for line in lines if line}


class VersionForm(forms.ModelForm):
    after: forms.ModelChoiceField = forms.ModelChoiceField(
        Version.objects.none(),
        label="Comes after",
        required=False,
        empty_label="None: it is the first",
        help_text="A version's verdict is against the one before it.",
        widget=UnfoldAdminSelectWidget,
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        after: Any = self.fields["after"]
        after.queryset = self.instance.system.versions.exclude(pk=self.instance.pk)
        after.initial = order.previous(self.instance)


def _read(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        json.dumps(value := json.loads(text), allow_nan=False)
        return value
    return text.strip()


def _spelt(value: Any, reserved: str = "\n") -> str:
    plain = isinstance(value, str) and value.isprintable() and reserved not in value
    return value if plain and _read(value) == value else json.dumps(value)
