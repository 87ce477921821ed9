from typing import Any

from django import forms

from evalhub.accounts.models import Project, Role, User
from evalhub.corpora.models import Corpus


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(upload, initial) for upload in data or []]


def _file(label: str, help_text: str, required: bool = False) -> forms.FileField:
    return forms.FileField(
        label=label, help_text=help_text, required=required, allow_empty_file=True
    )


class CorpusForm(forms.Form):
    project: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label=None)
    name = forms.CharField()
    languages = forms.CharField(
        required=False, help_text="Source and target, such as de-en, unless the file names them."
    )
    file = _file("Corpus file", "WMT XML, with any references and translations in it.")
    source = _file("Or source text", "One segment a line.")
    references = SeveralFilesField(
        required=False, help_text="Line-aligned with the source. You can choose several files."
    )
    docs = _file(
        "Documents",
        "Optional. One line a segment: its document, or its domain, a tab and its document.",
    )
    background = _file("Background table", "Optional. Word frequencies for LTV.")

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["project"].queryset = Project.objects.allowed(user, Role.MANAGER)  # type: ignore[attr-defined]


class CorpusChoice(forms.ModelChoiceField):
    def label_from_instance(self, corpus: Any) -> str:
        return f"{corpus.name} ({corpus.languages}, in {corpus.project})"


class VersionForm(forms.Form):
    corpus = CorpusChoice(None, empty_label=None)
    system = forms.CharField(help_text="The name of an existing system, or of a new one.")
    version = forms.CharField(help_text="A label such as 2.1 or 2027-01.")
    file = _file("Translations", "One line for each segment of the corpus, or WMT XML.", True)
    note = forms.CharField(required=False, help_text="What changed, such as dictionary update.")
    date = forms.DateField(
        required=False, widget=forms.DateInput({"type": "date"}), help_text="Today, if left empty."
    )
    glossary = _file("Glossary", "Optional. The source and target terms that this version uses.")
    human = forms.BooleanField(label="This is a human translation", required=False)

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        corpora = Corpus.objects.allowed(user, Role.MANAGER).select_related("project")
        self.fields["corpus"].queryset = corpora  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["name"] = f"{data.pop('system', '')}@{data.pop('version', '')}"
        return data
