"""Inviting someone, and setting a forgotten password."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse_lazy

from evalhub.accounts import mail
from evalhub.accounts.models import Project, Role
from evalhub.core.changes import Actor, acting, record
from evalhub.core.console import Request, form_page, in_project, page, route, site, styled


class AddressForm(forms.Form):
    email = forms.EmailField(label="E-mail address")


class InvitationForm(AddressForm):
    role = forms.ChoiceField(choices=Role.choices[:-1], initial=Role.VIEWER)


@in_project("Invite someone", Role.OWNER)
def invite(request: Request, project: Project) -> HttpResponse:
    def send(email: str, role: str) -> HttpResponse:
        invited = mail.invite(project, email, role)
        if invited.path:
            link = request.build_absolute_uri(invited.path)
            return page(
                request,
                "accounts/invited.html",
                f"Invite {email}",
                outcome=invited.outcome,
                link=link,
            )
        messages.success(request, invited.outcome)
        return redirect("admin:accounts_membership_changelist")

    form = InvitationForm(request.POST or None)
    return form_page(request, form, f"Invite someone to {project}", "Invite", send)


def forgotten(request: Request) -> HttpResponse:
    def send(email: str) -> HttpResponse:
        mail.send_reset(email)
        messages.success(request, "If that address has an account, a link is on its way.")
        return redirect("admin:login")

    form = AddressForm(request.POST or None)
    return form_page(request, form, "Forgotten password", "Send a link", send, "outside_form.html")


class SetPassword(PasswordResetConfirmView):
    template_name = "outside_form.html"
    success_url = reverse_lazy("admin:index")
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = site.each_context(self.request) | super().get_context_data(**context)
        form = context["form"] and styled(context["form"])
        return context | {"form": form, "title": "Set a password", "button": "Set password"}

    def form_valid(self, form: Any) -> HttpResponse:
        with acting(Actor(form.user.get_username, "page")):
            record("Changed", form.user, "password")
        return super().form_valid(form)


urlpatterns = [
    route("invite/", invite, "invite"),
    path(
        "password/", forgotten, name="admin_password_reset"
    ),  # the sign-in page looks for this name
    path("password/<uidb64>/<token>/", SetPassword.as_view(), name="set-password"),
]
