"""The admin site, and what all its pages share: roles, scoping and layout."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from unfold import widgets
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

from evalhub.accounts.models import InProject, Project, Role, User, user_called
from evalhub.core.changes import record
from evalhub.core.deleting import Deletion
from evalhub.core.validation import Conflict
from scoring import InputError

M = TypeVar("M", bound=InProject)


class Request(HttpRequest):
    """What the console's pages are given: its user has signed in."""

    user: User
    refusal: str
    """Why a service refused this very form, while the form is shown again."""


class SignInForm(AuthenticationForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].label = "Username or e-mail address"

    def clean_username(self) -> str:
        """All spellings become one, so that they also share one count of failures."""
        typed = self.cleaned_data["username"]
        user = user_called(typed)
        return user.username if user else typed.lower()

    def confirm_login_allowed(self, user: User) -> None:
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
