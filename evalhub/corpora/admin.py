from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect

from evalhub.core.console import Request, link, site
from evalhub.core.lists import EditedByService, ScopedAdmin, VisibleChoices
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import configure


@admin.register(Corpus, site=site)
class CorpusAdmin(EditedByService, ScopedAdmin):
    edit = staticmethod(configure)
    list_display = [
        "leaderboard",
        "project",
        "languages",
        "segment_count",
        "document_count",
        "settings",
    ]
    list_display_links = None
    list_filter = [("project", VisibleChoices)]
    search_fields = ["name"]
    readonly_fields = ["project", "segment_count", "document_count"]
    fields = ["name", "source_language", "target_language", *readonly_fields]
    fields += ["description", "tokeniser", "lowercase", "normalise"]
    empty_hint = "Upload a test corpus: source text and, to get scores, at least one reference."

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("upload-corpus")

    @admin.display(description="Name", ordering="name")
    def leaderboard(self, corpus: Corpus) -> str:
        return link(corpus, "leaderboard", corpus.pk)

    @admin.display(description="")
    def settings(self, corpus: Corpus) -> str:
        return link("Settings", "admin:corpora_corpus_change", corpus.pk)
