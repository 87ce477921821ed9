from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminTextInputWidget

from evalhub.accounts import services
from evalhub.accounts.models import Change, Membership, Project, Token, User
from evalhub.core.console import Request, form_page, page, site
from evalhub.core.edits import edit
from evalhub.core.lists import LoggedAdmin, ReadOnlyAdmin, ScopedAdmin, VisibleChoices
from scoring import InputError


@admin.register(Project, site=site)
class ProjectAdmin(ScopedAdmin):
    list_display = ["name", "description"]
    search_fields = ["name"]

    def save_model(self, request: Request, obj: Project, form: Any, change: bool) -> None:
        if change:
            edit(obj, **form.cleaned_data)
        else:
            obj.pk = services.create_project(request.user, **form.cleaned_data).pk


class NewMemberForm(forms.ModelForm):
    # Typed, not chosen: a list would show every user of the server to every owner.
    user = forms.CharField(label="Username", widget=UnfoldAdminTextInputWidget)

    class Meta:
        model = Membership
        fields = ["project", "user", "role"]

    def clean_user(self) -> User:
        try:
            return services.find_user(self.cleaned_data["user"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


@admin.register(Membership, site=site)
class MemberAdmin(ScopedAdmin):
    deletion = services.MemberRemoval
    list_before_template = "accounts/invite_link.html"
    list_display = ["user", "project", "role"]
    list_filter = [("project", VisibleChoices), "role"]

    def get_form(self, request: Request, obj: Any = None, **options: Any) -> Any:
        return super().get_form(request, obj, **options | ({} if obj else {"form": NewMemberForm}))

    def get_readonly_fields(self, request: Request, obj: Any = None) -> list[str]:
        return ["project", "user"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: Request, **options: Any) -> Any:
        if db_field.name != "user":
            return super().formfield_for_dbfield(db_field, request, **options)
        return NewMemberForm.declared_fields["user"]

    def save_model(self, request: Request, obj: Membership, form: Any, change: bool) -> None:
        obj.pk = services.set_role(obj.project, obj.user, obj.role).pk


@admin.register(Change, site=site)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = fields = ["time", "actor", "via", "text", "project"]
    list_display_links = None
    list_filter = [("project", VisibleChoices)]
    list_select_related = ["project"]
    search_fields = ["actor", "text"]
    empty_hint = "Managers see here who changed what in their projects."


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "read_only"]
        help_texts = {"name": "What will use it, such as nightly build."}


@admin.register(Token, site=site)
class TokenAdmin(ScopedAdmin):
    list_display = fields = ["name", "begins_with", "read_only", "created"]

    def begins_with(self, token: Token) -> str:
        return f"{token.token_key}…"

    def get_queryset(self, request: Request) -> QuerySet:
        return Token.objects.filter(user=request.user)

    def has_add_permission(self, request: Request) -> bool:
        return True

    def has_change_permission(self, request: Request, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: Request, obj: Any = None) -> bool:
        return True

    def add_view(self, request: Request, *arguments: Any, **options: Any) -> HttpResponse:
        def make(name: str, read_only: bool) -> HttpResponse:
            if self.get_queryset(request).filter(name=name).exists():  # as after a reload
                raise InputError(
                    f"You have a token {name!r} already. Delete it, or choose another name."
                )
            # Shown in this reply alone: a message would put the key in a cookie or the database.
            _, key = services.create_token(request.user, name, read_only)
            return page(request, "new_token.html", "New API token", key=key)

        return form_page(
            request, TokenForm(request.POST or None), "New API token", "Make token", make
        )


@admin.register(User, site=site)
class UserAdmin(DjangoUserAdmin, LoggedAdmin):  # type: ignore[misc]
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    list_display = ["username", "email", "is_superuser", "is_active", "last_login"]
    list_filter = ["is_active"]
    actions = ["make_sign_in_links"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # someone who leaves is deactivated, and their work stays

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        with services.keeping_an_administrator():
            obj.save()

    @admin.action(description="Make sign-in links", permissions=["change"])
    def make_sign_in_links(self, request: Request, users: QuerySet) -> HttpResponse:
        links = {user: request.build_absolute_uri(services.sign_in_path(user)) for user in users}
        return page(request, "sign_in_links.html", "Sign-in links", links=links)
