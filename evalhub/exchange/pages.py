"""The console's uploads and downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from evalhub.accounts.models import Role
from evalhub.core.console import Request, editable, form_page, page, route, styled, visible
from evalhub.corpora.models import Corpus
from evalhub.exchange import (
    exports,
    imports,
    judgment_previews,
    judgments,
    previews,
    ranking_files,
    scores,
)
from evalhub.exchange.forms import (
    CorpusForm,
    JudgmentsForm,
    RankerInputForm,
    ReferenceForm,
    ScoresForm,
    UploadForm,
    VersionForm,
)
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.exchange.transfer import download, with_input_files
from evalhub.formats.headings import ROLES
from evalhub.formats.ratings import columns as rating_columns
from evalhub.judging.models import Campaign
from evalhub.rankers.models import Ranking
from evalhub.scores.services import current_inputs
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission, submissions_of
from evalhub_client.operations.files import SCORE_LEVELS, WRITE_FORMATS
from scoring import InputError

FORMAT_LABELS = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines", "text": "Plain text"}


def upload_corpus(request: Request) -> HttpResponse:
    def store(**arguments: Any) -> Corpus:
        return _announced(request, imports.import_corpus(**arguments))

    return _upload(request, "Upload a corpus", CorpusForm, previews.corpus, store)


def upload_version(request: Request) -> HttpResponse:
    def store(**arguments: Any) -> Corpus:
        return _announced(request, imports.submit(**arguments, confirm=partial(_confirm, request)))

    corpora = Corpus.objects.allowed(request.user, Role.MANAGER)
    if request.user.has_role(Role.MANAGER) and not corpora.exists():
        messages.info(request, "A version translates a corpus, so upload one of those first.")
        return redirect("upload-corpus")
    return _upload(request, "Upload a version", VersionForm, previews.version, store)


def upload_reference(request: Request) -> HttpResponse:
    def store(corpus: Corpus, **arguments: Any) -> Corpus:
        confirm = partial(_confirm, request)
        revision = imports.import_reference(
            corpus, **arguments, author=request.user, confirm=confirm
        )
        messages.success(request, str(revision))
        return corpus

    return _upload(request, "Add or correct a reference", ReferenceForm, previews.reference, store)


def _confirm(request: Request, warning: str) -> None:
    if "anyway" not in request.POST:
        raise InputError(
            f"{warning} Nothing was stored. If it is the right file, tick "
            "“Store it anyway” in the preview."
        )


def _announced(request: Request, stored: imports.Stored) -> Corpus:
    messages.success(request, stored.outcome)
    for notice in stored.notices[:5]:
        messages.warning(request, notice)
    return stored.corpus


def _upload(
    request: Request, title: str, form_class: type[UploadForm], preview: Callable, store: Callable
) -> HttpResponse:
    if not request.user.has_role(Role.MANAGER):
        raise PermissionDenied("Only managers and owners can upload.")
    form = styled(form_class(request.user, *_posted(request), initial=request.GET.dict()))
    if "preview" in request.POST:
        return render(request, "exchange/preview.html", _previewed(form, preview))

    def submit(**fields: Any) -> HttpResponse:
        return redirect("leaderboard", store(**with_input_files(fields)).pk)

    return _upload_page(request, form, title, "", submit)


def _upload_page(
    request: Request, form: BaseForm, title: str, button: str, submit: Callable[..., HttpResponse]
) -> HttpResponse:
    """A page that is drawn again loses its chosen files, so its script is only told the outcome."""
    if "in_place" not in request.POST:
        return form_page(request, form, title, button, submit, "exchange/upload.html")
    if not form.is_valid():
        problems = [f"{field.label}: {error}" for field in form for error in field.errors]
        return JsonResponse({"problems": problems}, status=400)
    try:
        return JsonResponse({"location": submit(**form.cleaned_data)["Location"]})
    except InputError as error:
        return JsonResponse({"problems": [str(error)]}, status=400)


def _previewed(form: UploadForm, preview: Callable[..., previews.Preview]) -> dict[str, Any]:
    """A file is previewed before the other fields are filled in, so their errors do not count."""
    if "corpus" in form.errors:
        return {"problem": "Choose a corpus."}
    try:
        found = preview(**with_input_files(form.cleaned_data))
    except InputError as error:
        return {"problem": str(error)}
    if isinstance(form, CorpusForm):
        return {**found, "roles": ROLES, "names_versions": True}
    return {**found, "roles": [role for role in ROLES if role not in ("attribute", "excluded")]}


def upload_judgments(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)
    form = JudgmentsForm(found, *_posted(request))
    if "preview" in request.POST:
        context = _previewed_judgments(found, form)
        return render(request, "exchange/judgments_preview.html", context)

    def submit(**fields: Any) -> HttpResponse:
        imported = judgments.import_judgments(found, **with_input_files(fields))
        messages.success(request, str(imported))
        for notice in imported.notices[:5]:
            messages.warning(request, notice)
        return redirect("judgments", corpus)

    title = f"Import judgments of {found}"
    return _upload_page(request, form, title, "Import", submit)


def _previewed_judgments(corpus: Corpus, form: JudgmentsForm) -> dict[str, Any]:
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        return {"problem": f"{form[name].label}: {errors[0]}"}
    try:
        found = judgment_previews.preview(corpus, **with_input_files(form.cleaned_data))
    except InputError as error:
        return {"problem": str(error)}
    return {**found, "roles": rating_columns.ROLES}


def upload_scores(request: Request, corpus: int) -> HttpResponse:
    found = editable(request, Corpus, corpus)

    def submit(**fields: Any) -> HttpResponse:
        imported = scores.import_scores(found, **with_input_files(fields))
        messages.success(request, str(imported))
        for notice in imported.notices[:5]:
            messages.warning(request, notice)
        return redirect("leaderboard", corpus)

    form = ScoresForm(found, *_posted(request))
    return _upload_page(request, form, f"Import scores of {found}", "Import", submit)


def upload_ranker_input(request: Request, submission: int) -> HttpResponse:
    found = editable(request, Submission, submission)

    def submit(kind: str, **fields: Any) -> HttpResponse:
        file = with_input_files(fields)["file"]
        messages.success(request, ranking_files.IMPORTS[kind](found, file))
        return redirect("leaderboard", found.corpus_id)

    title = f"Import inputs for ranking {found.version} of {found.corpus}"
    return _upload_page(request, RankerInputForm(*_posted(request)), title, "Import", submit)


def _posted(request: Request) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def export_ranking(request: Request, ranking: int) -> HttpResponseBase:
    found = visible(request, Ranking, ranking)
    kind = request.GET.get("type", "xlsx")
    part = request.GET.get("part", "all")
    if kind not in WRITE_FORMATS or part not in ranking_files.PARTS:
        raise InputError("There is no such export.")
    return download(ranking_files.ranking_file(found, kind, part))


def export(request: Request, corpus: int) -> HttpResponseBase:
    found = visible(request, Corpus, corpus)
    kind = request.GET.get("type")
    query = request.GET
    if kind not in WRITE_FORMATS:
        context = {"corpus": found, "formats": FORMAT_LABELS, "levels": SCORE_LEVELS}
        context |= {
            "submissions": submissions_of(found),
            "has_scores": found.submissions.exists() and bool(current_inputs(found)),
            "campaigns": list(found.campaigns.all()),
            "may_edit": found.editable_by(request.user),
        }
        return page(request, "exchange/exports.html", found.name, **context)
    if query.get("level") in SCORE_LEVELS:
        return download(exports.scores_file(found, kind, query["level"]))
    if "judgments" in query:
        return download(judgments_file(found, kind, _campaign(found, query.get("campaign"))))
    if "version" in query:
        return download(exports.translations_file(find_submission(found, query["version"]), kind))
    return download(exports.corpus_file(found, kind))


def _campaign(corpus: Corpus, number: str | None) -> Campaign | None:
    if number is None:
        return None
    if not (number.isdecimal() and len(number) < 19):
        raise Http404
    return get_object_or_404(corpus.campaigns, pk=int(number))


urlpatterns = [
    route("upload/corpus/", upload_corpus, "upload-corpus"),
    route("upload/version/", upload_version, "upload-version"),
    route("upload/reference/", upload_reference, "upload-reference"),
    route("corpus/<int:corpus>/judgments/upload/", upload_judgments, "upload-judgments"),
    route("corpus/<int:corpus>/scores/upload/", upload_scores, "upload-scores"),
    route("corpus/<int:corpus>/export/", export, "exports"),
    route("submission/<int:submission>/inputs/", upload_ranker_input, "upload-ranker-input"),
    route("ranking/<int:ranking>/export/", export_ranking, "export-ranking"),
]
