"""The admin site, and what all its pages share: roles, scoping and layout."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold import widgets
from unfold.admin import ModelAdmin
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

from evalhub.accounts.changes import record, record_edit
from evalhub.accounts.deleting import Deletion
from evalhub.accounts.models import InProject, Project, Role
from evalhub.accounts.services import user_called
from evalhub.accounts.validation import Conflict
from scoring import InputError

M = TypeVar("M", bound=InProject)
Request = Any  # an HttpRequest whose user is signed in


class SignInForm(AuthenticationForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].label = "Username or e-mail address"

    def clean_username(self) -> str:
        """All spellings become one, so that they also share one count of failures."""
        typed = self.cleaned_data["username"]
        user = user_called(typed)
        return user.username if user else typed.lower()

    def confirm_login_allowed(self, user: Any) -> None:
        if not user.has_role(Role.VIEWER):
            raise ValidationError(
                "You cannot view any project yet. Ask a project's owner to add you."
            )


class Console(UnfoldAdminSite):
    login_form = SignInForm
    index_title = "Home"
    index_template = "home.html"

    def has_permission(self, request: Request) -> bool:
        return request.user.is_active and request.user.has_role(Role.VIEWER)

    def password_change(self, request: Request, extra_context: Any = None) -> HttpResponse:
        """Someone who came by a sign-in link has no old password to give."""
        if request.user.has_usable_password():
            return super().password_change(request, extra_context)
        form = styled(SetPasswordForm(request.user, request.POST or None))
        if form.is_valid():
            update_session_auth_hash(request, form.save())
            record("Changed", request.user, "password")
            return redirect("admin:password_change_done")
        return page(request, "form.html", "Set a password", form=form, button="Set password")


site = Console(name="admin")


def route(pattern: str, view: Callable[..., Any], name: str) -> URLPattern:
    return path(f"admin/{pattern}", site.admin_view(view), name=name)


def page(request: Request, template: str, title: str, **context: Any) -> TemplateResponse:
    return TemplateResponse(
        request, template, {**site.each_context(request), "title": title, **context}
    )


def form_page(
    request: Request,
    form: forms.BaseForm,
    title: str,
    button: str,
    submit: Callable[..., HttpResponse],
    template: str = "form.html",
) -> HttpResponse:
    """Give a valid form's fields to `submit`. Its refusal is shown on the form."""
    if styled(form).is_valid():
        try:
            return submit(**form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
    return page(request, template, title, form=form, button=button)


def in_project(
    title: str, role: Role = Role.MANAGER
) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """For a page that makes something in a project. Someone with several is asked which."""

    def decorate(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def choose(request: Request) -> HttpResponse:
            projects = list(Project.objects.allowed(request.user, role))
            if not projects:
                raise PermissionDenied(f"This needs the role {role} in a project.")
            asked = request.GET.get("project")
            chosen = [one for one in projects if asked in (None, str(one.pk))]
            if len(chosen) == 1:
                return view(request, chosen[0])
            return page(request, "choose_project.html", title, projects=projects)

        return choose

    return decorate


def visible(request: Request, model: type[M], pk: int) -> M:
    """The row, or 404 if it is not in one of the user's projects."""
    return get_object_or_404(model.objects.allowed(request.user), pk=pk)


def editable(request: Request, model: type[M], pk: int) -> M:
    row = visible(request, model, pk)
    row.require_role(request.user, row.editor_role)
    return row


def posted_number(request: Request, name: str) -> int:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def link(text: object, route_name: str, *arguments: object) -> str:
    return format_html(
        '<a class="link" href="{}">{}</a>', reverse(route_name, args=arguments), text
    )


def styled(form: Any) -> Any:
    """Give a plain form's widgets the theme's look."""
    for field in form.fields.values():
        if isinstance(field.widget, forms.CheckboxInput):
            classes = widgets.CHECKBOX_CLASSES
        elif isinstance(field.widget, forms.CheckboxSelectMultiple):
            classes = ["choices"]
        elif isinstance(field.widget, forms.FileInput):
            classes = ["file-input"]
        else:
            classes = widgets.INPUT_CLASSES
        field.widget.attrs["class"] = " ".join(classes)
    return form


def deletion_page(request: Request, deletion: Deletion, afterwards: str) -> HttpResponse:
    """Lists what would go, and deletes it once that is confirmed."""
    problem = ""
    if request.method == "POST":
        try:
            gone = deletion.carry_out(request.POST.get("key", ""))
        except Conflict as conflict:
            problem = str(conflict)
        else:
            messages.success(request, f"Deleted {gone['what']}.")
            return redirect(afterwards)
    found = deletion.confirmation()
    title = f"Delete {found['what']}"
    counts = found["goes"].items()
    return page(
        request, "deletion.html", title, problem=problem, back=afterwards, counts=counts, **found
    )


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
