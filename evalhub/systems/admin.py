from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from evalhub.core import edits
from evalhub.core.console import Request, link, site
from evalhub.core.lists import EditedByService, ScopedAdmin, VisibleChoices
from evalhub.systems.editing import edit_version
from evalhub.systems.forms import MetadataField, VersionForm
from evalhub.systems.models import Submission, System, Version

GLOSSARY_ENTRIES_SHOWN = 200


class MadeByUpload(ScopedAdmin):
    empty_hint = "Upload a version's translations of a corpus, and it will appear here."

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("upload-version")


@admin.register(System, site=site)
class SystemAdmin(EditedByService, MadeByUpload):
    edit = staticmethod(edits.edit)
    list_display = ["history", "project", "version_count", "kind", "settings"]
    list_display_links = None
    list_filter = [("project", VisibleChoices), "is_human"]
    search_fields = ["name"]
    readonly_fields = ["project"]
    fields = ["project", "name", "description", "is_human"]

    def get_queryset(self, request: Request) -> QuerySet:
        return super().get_queryset(request).annotate(version_count=Count("versions"))

    @admin.display(description="Name", ordering="name")
    def history(self, system: System) -> str:
        return link(system, "history", system.pk)

    @admin.display(description="Versions")
    def version_count(self, system: Any) -> int:
        return system.version_count

    @admin.display(ordering="is_human")
    def kind(self, system: System) -> str:
        return "Human" if system.is_human else "Machine"

    @admin.display(description="")
    def settings(self, system: System) -> str:
        return link("Settings", "admin:systems_system_change", system.pk)


@admin.register(Version, site=site)
class VersionAdmin(EditedByService, MadeByUpload):
    edit = staticmethod(edit_version)
    form = VersionForm
    list_display = ["__str__", "date", "note"]
    list_filter = [("system", VisibleChoices)]
    list_select_related = ["system"]
    ordering = ["-position", "-id"]
    search_fields = ["system__name", "label", "note"]
    readonly_fields = ["system", "details", "glossary_table"]
    fields = ["system", "label", "date", "after", "note", "metadata", "glossary_table"]

    def formfield_for_dbfield(self, db_field: Any, request: Request, **options: Any) -> Any:
        if db_field.name == "metadata":
            return MetadataField(required=False, help_text="One a line, as commit = 4f2a.")
        return super().formfield_for_dbfield(db_field, request, **options)

    def get_fields(self, request: Request, obj: Any = None) -> Any:
        if self.has_change_permission(request, obj):
            return self.fields
        return ["system", "label", "date", "note", "details", "glossary_table"]

    def details(self, version: Version) -> str:
        """For someone who cannot edit, and would be shown the metadata as JSON."""
        return MetadataField().prepare_value(version.metadata)

    @admin.display(description="Glossary")
    def glossary_table(self, version: Version) -> str:
        entries = version.glossary.all()
        context = {"entries": entries[:GLOSSARY_ENTRIES_SHOWN], "count": entries.count()}
        return render_to_string("systems/glossary.html", context)


@admin.register(Submission, site=site)
class SubmissionAdmin(MadeByUpload):
    list_display = ["version", "leaderboard", "findings", "created", "inputs"]
    list_filter = [("corpus", VisibleChoices)]
    list_select_related = ["version__system", "corpus"]
    ordering = ["-id"]
    fields = ["version", "leaderboard", "findings", "created"]

    def has_change_permission(self, request: Request, obj: Any = None) -> bool:
        return False

    @admin.display(description="Corpus")
    def leaderboard(self, submission: Submission) -> str:
        return link(submission.corpus, "leaderboard", submission.corpus_id)

    @admin.display(description="For rankers")
    def inputs(self, submission: Submission) -> str:
        return link("Add inputs", "upload-ranker-input", submission.pk)

    @admin.display(description="Warnings")
    def findings(self, submission: Submission) -> str:
        return " ".join(submission.warnings)
