"""The console's lists of rows, and their forms: scoped to the user's projects, and logged."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold.admin import ModelAdmin

from evalhub.accounts.models import InProject
from evalhub.core.changes import record_edit
from evalhub.core.console import Request, deletion_page, link, site
from evalhub.core.deleting import Deletion
from scoring import InputError


class VisibleChoices(admin.RelatedOnlyFieldListFilter):
    """Offers only what the user's rows refer to; Django's default lists every project's."""


class LoggedAdmin(ModelAdmin):
    """Writes to EvalHub's log of changes instead of the admin's own."""

    def log_addition(self, request: Request, obj: Model, message: Any) -> None:
        record_edit("Added", obj)

    def log_change(self, request: Request, obj: Model, message: Any) -> None:
        names = [name for part in message for name in part.get("changed", {}).get("fields", ())]
        record_edit("Changed", obj, map(str.lower, names))

    def changeform_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        """A service's refusal is shown on the form, with what was typed."""
        try:
            return super().changeform_view(request, *arguments, **options)
        except InputError as refusal:
            request.refusal = str(refusal)
            return super().changeform_view(request, *arguments, **options)

    def get_form(self, request: Request, obj: Any = None, **options: Any) -> Any:
        class Form(super().get_form(request, obj, **options)):  # type: ignore[misc]
            def clean(self) -> Any:
                if refusal := getattr(request, "refusal", ""):
                    raise ValidationError(refusal)
                return super().clean()

        return Form


class EditedByService:
    """Gives `edit` only the fields that this very form has changed, so that an old tab cannot put
    back what somebody else has changed since."""

    edit: Callable[..., Any]

    def get_form(self, request: Request, obj: Any = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)  # type: ignore[misc]
        for field in form.base_fields.values():
            field.show_hidden_initial = True
        return form

    def save_model(self, request: Request, obj: Any, form: Any, change: bool) -> None:
        self.edit(obj, **{name: form.cleaned_data[name] for name in form.changed_data})


class ScopedAdmin(LoggedAdmin):
    """Shows the rows of the user's projects, and lets those with the editor's role change them."""

    actions = None
    list_filter_sheet = False
    model: Any
    deletion = Deletion

    def get_queryset(self, request: Request) -> QuerySet:
        return super().get_queryset(request).allowed(request.user)

    def has_module_permission(self, request: Request) -> bool:
        return site.has_permission(request)

    def has_view_permission(self, request: Request, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: Request) -> bool:
        return request.user.has_role(self.model.editor_role)

    def has_change_permission(self, request: Request, obj: InProject | None = None) -> bool:
        return obj is not None and obj.editable_by(request.user)

    def has_delete_permission(self, request: Request, obj: InProject | None = None) -> bool:
        return obj is not None and obj.editable_by(request.user)

    def formfield_for_foreignkey(self, db_field: Any, request: Request, **options: Any) -> Any:
        rows = db_field.related_model.objects.allowed(request.user, self.model.editor_role)
        return super().formfield_for_foreignkey(db_field, request, queryset=rows, **options)

    def delete_view(
        self, request: Request, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        if not self.has_delete_permission(request, row):
            raise PermissionDenied
        listing = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        return deletion_page(request, self.deletion(row), listing)


class ReadOnlyAdmin(ScopedAdmin):
    def has_add_permission(self, request: Request) -> bool:
        return False

    def has_change_permission(self, request: Request, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: Request, obj: Any = None) -> bool:
        return False


class ListOfPages(ScopedAdmin):
    """Lists and deletes rows that have a page of their own, and are made on another."""

    page_route: str
    add_route = ""
    list_display_links = None
    fields = ["page"]

    def has_add_permission(self, request: Request) -> bool:
        return bool(self.add_route) and super().has_add_permission(request)

    def has_change_permission(self, request: Request, obj: Any = None) -> bool:
        return False

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        if not self.add_route:
            raise PermissionDenied
        return redirect(self.add_route)

    @admin.display(description="Name")
    def page(self, row: Model) -> str:
        return link(row, self.page_route, row.pk)

    @admin.display(description="")
    def remove(self, row: Model) -> str:
        return link("Delete", f"admin:{row._meta.app_label}_{row._meta.model_name}_delete", row.pk)
