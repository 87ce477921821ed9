from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect

from evalhub.accounts.console import Request, ScopedAdmin, VisibleChoices, link, site
from evalhub.corpora.models import Corpus


@admin.register(Corpus, site=site)
class CorpusAdmin(ScopedAdmin):
    list_display = [
        "leaderboard",
        "project",
        "languages",
        "segment_count",
        "document_count",
        "edit",
    ]
    list_display_links = None
    list_filter = [("project", VisibleChoices)]
    search_fields = ["name"]
    readonly_fields = ["name", "project", "languages", "segment_count", "document_count"]
    fields = [*readonly_fields, "description", "tokeniser", "lowercase", "normalise"]
    empty_hint = "Upload a test corpus: source text and, to get scores, at least one reference."

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("upload-corpus")

    @admin.display(description="Name", ordering="name")
    def leaderboard(self, corpus: Corpus) -> str:
        return link(corpus, "leaderboard", corpus.pk)

    @admin.display(description="")
    def edit(self, corpus: Corpus) -> str:
        return link("Settings", "admin:corpora_corpus_change", corpus.pk)
