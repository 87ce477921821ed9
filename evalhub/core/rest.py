"""What all endpoints share: roles, paging, filters and errors."""

from collections.abc import Mapping
from typing import Any

import django_filters
from django.db import models
from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from drf_spectacular.plumbing import resolve_type_hint
from rest_framework import exceptions, pagination, permissions, serializers, status, views
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import InProject, Role, Token, User
from evalhub.core.changes import record_edit
from evalhub.core.deleting import Deletion
from evalhub.core.validation import Conflict, as_refusal


class RolePermission(permissions.IsAuthenticated):
    def has_permission(self, request: Request, view: Any) -> bool:
        read_only = isinstance(request.auth, Token) and request.auth.read_only
        if read_only and request.method not in permissions.SAFE_METHODS:
            raise exceptions.PermissionDenied("This token is read-only.")
        return super().has_permission(request, view)

    def has_object_permission(self, request: Request, view: Any, row: Any) -> bool:
        if isinstance(row, InProject) and request.method not in permissions.SAFE_METHODS:
            row.require_role(request.user, row.editor_role)  # type: ignore[arg-type]
        return True


class Pages(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def paged(item: Any) -> dict[str, Any]:
    """The schema of a page of items that are described by a type, not a serializer."""
    return Pages().get_paginated_response_schema(
        {"type": "array", "items": resolve_type_hint(item)}
    )


class _IdFilterSet(FilterSet):
    """Filters relations by plain id, since "no such choice" would tell which ids exist."""

    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> tuple[Any, dict[str, Any]]:
        if isinstance(field, models.ForeignKey):
            return django_filters.NumberFilter, {}
        return super().filter_for_lookup(field, lookup_type)


class Filters(DjangoFilterBackend):
    filterset_base = _IdFilterSet


class LoggedView:
    """Writes plain edits to the log of changes, and refuses those that it would ignore."""

    request: Any
    deletion = Deletion

    def get_serializer(self, *arguments: Any, **options: Any) -> Any:
        serializer = super().get_serializer(*arguments, **options)  # type: ignore[misc]
        if serializer.instance is not None and isinstance(options.get("data"), Mapping):
            _refuse_ignored(serializer, options["data"])
        return serializer

    def perform_create(self, serializer: Any) -> None:
        record_edit("Added", serializer.save())

    def perform_update(self, serializer: Any) -> None:
        record_edit("Changed", serializer.save(), serializer.validated_data)

    def perform_destroy(self, instance: Any) -> None:
        self.deletion(instance).carry_out(self.request.query_params.get("key", ""))


def _refuse_ignored(serializer: Any, sent: Mapping[str, Any]) -> None:
    """A field that cannot change may be sent as it was read."""
    stored = serializer.to_representation(serializer.instance)
    problems = {}
    for name, value in sent.items():
        if name not in serializer.fields:
            problems[name] = ["There is no such field."]
        elif serializer.fields[name].read_only and value not in (stored[name], str(stored[name])):
            problems[name] = ["This cannot be changed."]
    if problems:
        raise exceptions.ValidationError(problems)


class ScopedView(LoggedView):
    """Narrows a view's `queryset` to the user's projects."""

    queryset: Any

    def get_queryset(self) -> QuerySet:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset.none()
        return self.queryset.allowed(self.request.user)


class EditableField(serializers.PrimaryKeyRelatedField):
    """The id of a row in a project where the user has the role."""

    def __init__(self, role: Role = Role.MANAGER, **options: Any) -> None:
        self.role = role
        super().__init__(pk_field=serializers.IntegerField(), **options)

    def get_queryset(self) -> QuerySet:
        return super().get_queryset().allowed(self.context["request"].user)  # type: ignore[union-attr]

    def to_internal_value(self, data: Any) -> Any:
        row = super().to_internal_value(data)
        row.require_role(self.context["request"].user, self.role)
        return row


def validated(serializer_class: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    """A request's checked arguments: its query on GET, otherwise its body."""
    data = request.query_params if request.method in permissions.SAFE_METHODS else request.data
    serializer = serializer_class(data=data, context={"request": request})
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if refusal := as_refusal(error):
        error = exceptions.ParseError(str(refusal))
        if isinstance(refusal, Conflict):
            error.status_code = status.HTTP_409_CONFLICT
    return views.exception_handler(error, context)


def stored_user(request: Request) -> User | None:
    """None for the operator at a local command, who has no account."""
    return request.user if isinstance(request.user, User) and request.user.pk else None
