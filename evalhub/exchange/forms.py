from typing import Any

from django import forms

from evalhub.accounts.models import Project, Role, User
from evalhub.core.declared_forms import DeclaredForm
from evalhub.corpora.models import Corpus
from evalhub.systems.services import submissions_of
from evalhub_client.operations import files


class FileForm(DeclaredForm):
    FOLDED = [option.name for option in files.HINTS]
    """What is seldom needed, and shown only on request."""
    has_preview = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.has_preview:  # which draws a list for each column, and sends them under this name
            self.fields["columns"] = forms.Field(required=False, widget=forms.MultipleHiddenInput)


class UploadForm(FileForm):
    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
                field.queryset = field.queryset.allowed(user, Role.MANAGER)  # type: ignore[attr-defined]


class CorpusForm(UploadForm):
    options = files.IMPORT_CORPUS
    FOLDED = [*FileForm.FOLDED, "description", *(option.name for option in files.SCORING)]

    project: forms.ModelChoiceField = forms.ModelChoiceField(
        Project.objects.all(), empty_label=None
    )


class CorpusChoice(forms.ModelChoiceField):
    def label_from_instance(self, corpus: Any) -> str:
        return f"{corpus.name} ({corpus.languages}, in {corpus.project})"


class VersionForm(UploadForm):
    """It asks for the two halves of a name apart."""

    options = [option for option in files.SUBMIT if option.name != "name"]
    FOLDED = [*FileForm.FOLDED, "metadata"]

    corpus = CorpusChoice(Corpus.objects.select_related("project"), empty_label=None)
    system = forms.CharField(help_text="The name of an existing system, or of a new one.")
    version = forms.CharField(help_text="A label such as 2.1 or 2027-01.")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["name"] = f"{data.pop('system', '')}@{data.pop('version', '')}"
        return data


class ReferenceForm(UploadForm):
    options = files.IMPORT_REFERENCE

    corpus = CorpusChoice(Corpus.objects.select_related("project"), empty_label=None)


class RatingsForm(FileForm):
    """For a file that names a corpus's versions."""

    def __init__(self, corpus: Corpus, *arguments: Any) -> None:
        names = [str(one.version) for one in submissions_of(corpus)]
        numberings = {
            "corpus": "Through the corpus",
            "document": "Within each document",
            "id": "By the corpus's ids",
        }
        choices = {
            "versions": [(name, name) for name in names],
            "numbering": list(numberings.items()),
        }
        super().__init__(*arguments, choices=choices)


class JudgmentsForm(RatingsForm):
    options = files.IMPORT_JUDGMENTS
    FOLDED = [*FileForm.FOLDED, "whole_corpus"]


class ScoresForm(RatingsForm):
    options = files.IMPORT_SCORES
    has_preview = False


class RankerInputForm(FileForm):
    options = files.IMPORT_RANKER_INPUT
    has_preview = False
