"""What all endpoints share: roles, paging, filters and errors."""

from typing import Any

import django_filters
from django.db import models, transaction
from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from drf_spectacular.plumbing import resolve_type_hint
from rest_framework import exceptions, pagination, permissions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.changes import record_edit
from evalhub.accounts.models import InProject, Role, Token
from evalhub.accounts.validation import as_refusal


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
    """Writes plain edits to the log of changes."""

    def perform_create(self, serializer: Any) -> None:
        record_edit("Added", serializer.save())

    def perform_update(self, serializer: Any) -> None:
        record_edit("Changed", serializer.save(), serializer.validated_data)

    @transaction.atomic
    def perform_destroy(self, instance: Any) -> None:
        record_edit("Deleted", instance)
        instance.delete()


class ScopedView(LoggedView):
    """Narrows a view's `queryset` to the user's projects."""

    request: Any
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
    return views.exception_handler(error, context)
