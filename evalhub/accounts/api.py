from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts import mail, services
from evalhub.accounts.models import Change, Membership, Project, Role, Token, User
from evalhub.core.deletion_api import Deletable
from evalhub.core.rest import (
    EditableField,
    LoggedView,
    RolePermission,
    ScopedView,
    stored_user,
    validated,
)


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "description"]


class ProjectViewSet(ScopedView, Deletable, viewsets.ModelViewSet):
    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    filterset_fields = ["name"]

    def perform_create(self, serializer: Any) -> None:
        if not self.request.user.has_role(Role.OWNER):
            raise exceptions.PermissionDenied("Only administrators and owners can add projects.")
        serializer.instance = services.create_project(
            stored_user(self.request), **serializer.validated_data
        )


class MemberSerializer(serializers.ModelSerializer):
    project = EditableField(Role.OWNER, queryset=Project.objects.all())
    user = serializers.CharField(help_text="The username.")
    role = serializers.ChoiceField(Role.choices)

    class Meta:
        model = Membership
        fields = ["id", "project", "user", "role"]
        validators: list[Any] = []


class Invitation(serializers.Serializer):
    project = EditableField(Role.OWNER, queryset=Project.objects.all())
    email = serializers.EmailField()
    role = serializers.ChoiceField(Role.choices)


class InvitedSerializer(MemberSerializer):
    link = serializers.CharField(
        allow_null=True, help_text="To pass on, if the server sends no e-mail."
    )

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "link"]


class MemberViewSet(
    ScopedView, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Who has which role. Posting an existing member changes their role."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer
    deletion = services.MemberRemoval
    filterset_fields = ["project", "role"]

    def perform_create(self, serializer: Any) -> None:
        data = serializer.validated_data
        user = services.find_user(data["user"])
        serializer.instance = services.set_role(data["project"], user, data["role"])

    @extend_schema(request=Invitation, responses={201: InvitedSerializer})
    @action(detail=False, methods=["post"])
    def invite(self, request: Request) -> Response:
        """Add someone by e-mail, with an account if they have none."""
        invited = mail.invite(**validated(Invitation, request))
        link = invited.path and request.build_absolute_uri(invited.path)
        return Response(
            {**MemberSerializer(invited.membership).data, "link": link}, status.HTTP_201_CREATED
        )


class ChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Change
        fields = ["id", "project", "time", "actor", "via", "text"]


class ChangeViewSet(ScopedView, viewsets.ReadOnlyModelViewSet):
    """Who changed what, for managers."""

    queryset = Change.objects.all()
    serializer_class = ChangeSerializer
    filterset_fields = ["project", "actor"]


class TokenSerializer(serializers.ModelSerializer):
    key = serializers.SerializerMethodField(help_text="Given once, when the token is made.")
    begins_with = serializers.CharField(source="token_key", read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "begins_with", "read_only", "created", "key"]

    def get_key(self, token: Token) -> str | None:
        return self.context.get("key")


class TokenViewSet(
    LoggedView, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    """Your own tokens. Deleting one revokes it."""

    queryset = Token.objects.all()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet:
        return Token.objects.filter(user=self.request.user.pk)

    def perform_create(self, serializer: Any) -> None:
        user: Any = self.request.user
        token, key = services.create_token(user, **serializer.validated_data)
        serializer.instance = token
        serializer.context["key"] = key


class UserSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "email", "is_superuser", "is_active"]


class SignInLinkSerializer(serializers.Serializer):
    url = serializers.URLField()


class AdministratorPermission(RolePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and request.user.is_superuser


class UserViewSet(
    LoggedView, mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet
):
    """For administrators. A user who leaves is deactivated, not deleted."""

    queryset = User.objects.order_by("username")
    serializer_class = UserSerializer
    permission_classes = [AdministratorPermission]
    filterset_fields = ["username", "is_active"]

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = services.create_user(**serializer.validated_data)

    def perform_update(self, serializer: Any) -> None:
        with services.keeping_an_administrator():
            super().perform_update(serializer)

    @extend_schema(request=None, responses=SignInLinkSerializer)
    @action(detail=True, methods=["post"], url_path="sign-in-link")
    def sign_in_link(self, request: Request, pk: str) -> Response:
        """A link that signs the user in once, within the hour."""
        return Response(
            {"url": request.build_absolute_uri(services.sign_in_path(self.get_object()))}
        )
