"""The console's pages for reading and correcting references."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evalhub.accounts.console import Request, editable, page, route, styled, visible
from evalhub.corpora import references
from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus, Correction, Reference


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label="Reference",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Leave it empty to make this reference absent here.",
    )


def list_references(request: Request, corpus: int) -> HttpResponse:
    found = visible(request, Corpus, corpus)
    corrections = Correction.objects.filter(reference__corpus=found).select_related(
        "reference", "author"
    )
    shown = Paginator(corrections, 50).get_page(request.GET.get("page"))
    context = {"corpus": found, "page": shown, "may_edit": found.editable_by(request.user)}
    return page(request, "corpora/references.html", found.name, **context)


def correct(request: Request, reference: int, number: int) -> HttpResponse:
    found = editable(request, Reference, reference)
    corpus = found.corpus
    segment = get_object_or_404(corpus.segments, number=number)
    [text] = texts_at(found.texts.all(), [number])
    form = styled(CorrectionForm(request.POST or None, initial={"text": text}))
    form.fields["text"].widget.attrs |= {
        "dir": corpus.target_direction,
        "lang": corpus.target_language,
    }
    if not form.is_valid():
        title = f"Correct reference {found} of segment {number}"
        return page(
            request, "corpora/correct.html", title, form=form, button="Save", segment=segment
        )
    text = form.cleaned_data["text"].replace("\r\n", "\n")
    messages.success(request, str(references.correct_one(found, number, text, request.user)))
    document = reverse("segments", args=[corpus.pk, segment.document_number])
    return redirect(f"{document}?segment={number}#segment-{number}")


urlpatterns = [
    route("corpus/<int:corpus>/references/", list_references, "references"),
    route("reference/<int:reference>/<int:number>/", correct, "correct-reference"),
]
