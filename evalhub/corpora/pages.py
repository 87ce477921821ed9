"""The console's pages for reading and correcting references."""

from urllib.parse import quote, unquote

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evalhub.core.console import Request, deletion_page, editable, page, route, styled, visible
from evalhub.core.validation import Conflict
from evalhub.corpora import exclusions, references
from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus, Correction, Reference
from evalhub.corpora.services import excluded_numbers


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label="Reference",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Leave it empty to make this reference absent here.",
    )
    # Percent-encoded, since a browser rewrites the line breaks in a form's text.
    before = forms.CharField(required=False, widget=forms.HiddenInput)


def list_references(request: Request, corpus: int) -> HttpResponse:
    found = visible(request, Corpus, corpus)
    corrections = Correction.objects.filter(reference__corpus=found).select_related(
        "reference", "author"
    )
    shown = Paginator(corrections, 50).get_page(request.GET.get("page"))
    context = {"corpus": found, "page": shown, "may_edit": found.editable_by(request.user)}
    context["excluded"] = exclusions.as_ranges(excluded_numbers(found))
    return page(request, "corpora/references.html", found.name, **context)


def correct(request: Request, reference: int, number: int) -> HttpResponse:
    found = editable(request, Reference, reference)
    corpus = found.corpus
    segment = get_object_or_404(corpus.segments, number=number)
    [text] = texts_at(found.texts.all(), [number])
    initial = {"text": text, "before": quote(text)}
    form = styled(CorrectionForm(request.POST or None, initial=initial))
    form.fields["text"].widget.attrs |= {
        "dir": corpus.target_direction,
        "lang": corpus.target_language,
    }
    if form.is_valid():
        typed = form.cleaned_data["text"].replace("\r\n", "\n")
        seen = unquote(form.cleaned_data["before"]) if "before" in request.POST else None
        try:
            revision = references.correct_one(found, number, typed, request.user, seen)
        except Conflict as conflict:
            form.add_error(None, f"{conflict} Save again to replace that with yours.")
            form.data = {"text": typed, "before": quote(text)}
        else:
            messages.success(request, str(revision))
            document = reverse("segments", args=[corpus.pk, segment.document_number])
            return redirect(f"{document}?segment={number}#segment-{number}")
    title = f"Correct reference {found} of segment {number}"
    return page(request, "corpora/correct.html", title, form=form, button="Save", segment=segment)


def remove(request: Request, reference: int) -> HttpResponse:
    found = editable(request, Reference, reference)
    afterwards = reverse("references", args=[found.corpus_id])
    return deletion_page(request, references.ReferenceRemoval(found), afterwards)


urlpatterns = [
    route("corpus/<int:corpus>/references/", list_references, "references"),
    route("reference/<int:reference>/<int:number>/", correct, "correct-reference"),
    route("reference/<int:reference>/delete/", remove, "delete-reference"),
]
