"""The console's uploads and downloads."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect

from evalhub.accounts.console import Request, page, route, styled
from evalhub.accounts.models import Role
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports, imports
from evalhub.exchange.forms import CorpusForm, VersionForm
from evalhub.exchange.transfer import download, with_input_files
from scoring import InputError


def upload_corpus(request: Request) -> HttpResponse:
    return _upload(request, CorpusForm, imports.import_corpus, "Upload a corpus")


def upload_version(request: Request) -> HttpResponse:
    if (
        request.user.has_role(Role.MANAGER)
        and not Corpus.objects.allowed(request.user, Role.MANAGER).exists()
    ):
        messages.info(request, "A version translates a corpus, so upload one of those first.")
        return redirect("upload-corpus")
    return _upload(request, VersionForm, imports.submit, "Upload a version")


def _upload(
    request: Request, form_class: Any, store: Callable[..., imports.Stored], title: str
) -> HttpResponse:
    if not request.user.has_role(Role.MANAGER):
        raise PermissionDenied("Only managers and owners can upload.")
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = styled(form_class(request.user, *posted, initial=request.GET.dict()))
    if form.is_valid():
        try:
            stored = store(**with_input_files(form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Stored." if stored.created else "That was stored already.")
            return redirect("leaderboard", stored.corpus.pk)
    return page(request, "form.html", title, form=form, button="Upload")


def export_corpus(request: Request, corpus: int) -> StreamingHttpResponse:
    found = get_object_or_404(Corpus.objects.allowed(request.user), pk=corpus)
    return download(exports.export_corpus(found), found.name, "jsonl", "application/jsonl")


urlpatterns = [
    route("upload/corpus/", upload_corpus, "upload-corpus"),
    route("upload/version/", upload_version, "upload-version"),
    route("corpus/<int:corpus>/export/", export_corpus, "export-corpus"),
]
