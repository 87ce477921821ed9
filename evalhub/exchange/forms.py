from typing import Any

from django import forms

from evalhub.accounts.models import Project, Role, User
from evalhub.corpora.models import Corpus
from evalhub.formats.hints import READ_FORMATS
from evalhub.systems.services import submissions_of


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


class ChosenColumns(forms.Field):
    """The preview draws a list for each of a table's columns, under this field's name."""

    widget = forms.MultipleHiddenInput


class HintedForm(forms.Form):
    HINTS: tuple[str, ...] = ("format", "encoding", "sheet", "header")

    columns = ChosenColumns(required=False)
    format = forms.ChoiceField(
        required=False, choices=[("", "From the file"), *((name, name) for name in READ_FORMATS)]
    )
    encoding = forms.CharField(required=False, help_text="Such as cp1252, if letters look wrong.")
    sheet = forms.CharField(required=False, help_text="Of a workbook with several.")
    header = forms.NullBooleanField(
        label="Header row",
        required=False,
        widget=forms.Select(choices=[("", "From the file"), ("true", "Yes"), ("false", "No")]),
    )


class UploadForm(HintedForm):
    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = field.queryset.allowed(user, Role.MANAGER)  # type: ignore[attr-defined]


class CorpusForm(UploadForm):
    project: forms.ModelChoiceField = forms.ModelChoiceField(
        Project.objects.all(), empty_label=None
    )
    name = forms.CharField()
    languages = forms.CharField(
        required=False, help_text="Source and target, such as de-en, unless the file names them."
    )
    file = _file(
        "Corpus file",
        "TMX, XLIFF, PO, xlsx, CSV, TSV, JSON Lines, WMT XML, SGML, or a zip of documents.",
    )
    source = _file("Or source text", "One segment a line.")
    references = SeveralFilesField(
        required=False, help_text="Line-aligned with the source. You can choose several files."
    )
    docs = _file(
        "Documents",
        "Optional. One line a segment: its document, or its domain, a tab and its document.",
    )
    background = _file("Background table", "Optional. Word frequencies for LTV.")


class CorpusChoice(forms.ModelChoiceField):
    def label_from_instance(self, corpus: Any) -> str:
        return f"{corpus.name} ({corpus.languages}, in {corpus.project})"


class VersionForm(UploadForm):
    corpus = CorpusChoice(Corpus.objects.select_related("project"), empty_label=None)
    system = forms.CharField(help_text="The name of an existing system, or of a new one.")
    version = forms.CharField(help_text="A label such as 2.1 or 2027-01.")
    file = _file(
        "Translations",
        "Text with a line for each segment, or any other format, matched by its ids or sources.",
        True,
    )
    note = forms.CharField(required=False, help_text="What changed, such as dictionary update.")
    date = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="If given, it places the version. Otherwise its label does.",
    )
    glossary = _file("Glossary", "Optional. The terms that this version uses, as CSV, xlsx or TBX.")
    human = forms.BooleanField(label="This is a human translation", required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["name"] = f"{data.pop('system', '')}@{data.pop('version', '')}"
        return data


class ReferenceForm(UploadForm):
    corpus = CorpusChoice(Corpus.objects.select_related("project"), empty_label=None)
    name = forms.CharField(
        required=False, help_text="The reference to correct. Leave it empty to add another."
    )
    file = _file(
        "Reference", "A file with ids or sources needs only the segments that change.", True
    )


class RatingsForm(forms.Form):
    """Says what the systems and segments in a file of judgments or scores are."""

    versions = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Only if the file names no system, or names one that has several versions.",
    )
    numbering = forms.ChoiceField(
        required=False,
        choices=[
            ("", "From the file"),
            ("corpus", "Through the corpus"),
            ("document", "Within each document"),
            ("id", "By the corpus's ids"),
        ],
    )
    first_segment = forms.TypedChoiceField(
        required=False, coerce=int, choices=[("", "From the file"), (0, "0"), (1, "1")]
    )

    def __init__(self, corpus: Corpus, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        names = [str(one.version) for one in submissions_of(corpus)]
        self.fields["versions"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]


class JudgmentsForm(RatingsForm, HintedForm):
    HINTS = (*HintedForm.HINTS, "whole_corpus")
    field_order = ["file", "criterion", "scale"]

    file = _file(
        "Judgments",
        "A table of system, segment, judge, criterion and score, or with a column for each judge; "
        "EvalHub's own export; an Appraise export; or MQM TSV.",
        True,
    )
    scale = forms.CharField(
        required=False, help_text="Such as 1-5. If empty, it is the criterion's own."
    )
    criterion = forms.CharField(
        required=False, help_text="If the file names none, or to name it otherwise."
    )
    whole_corpus = forms.NullBooleanField(
        required=False,
        help_text="Whether the campaigns in an export of version 0.1 sampled all of the corpus.",
        widget=forms.Select(choices=[("", "From the file"), ("true", "Yes"), ("false", "No")]),
    )


class ScoresForm(RatingsForm):
    field_order = ["metric", "file", "lower_is_better"]

    metric = forms.CharField(help_text="Its name, such as comet.")
    file = _file("Scores", "A table of system, segment and score, for every segment.", True)
    lower_is_better = forms.NullBooleanField(
        label="Which is better",
        required=False,
        widget=forms.Select(
            choices=[("", "As before, or else higher"), ("false", "Higher"), ("true", "Lower")]
        ),
    )


class RankerInputForm(forms.Form):
    kind = forms.ChoiceField(
        label="The file holds",
        choices=[
            ("back-translation", "The output translated back, a line for each segment"),
            ("features", "Columns of numbers, a row for each segment"),
        ],
    )
    file = forms.FileField()
