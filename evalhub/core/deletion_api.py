"""A DELETE, and the list of what it would take."""

from typing import Any

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.core.deleting import Confirmation, Deletion


class DeletionKey(serializers.Serializer):
    key = serializers.CharField(
        required=False, help_text="From `deletion/`. It is refused if more or less would go now."
    )


class Deletable(mixins.DestroyModelMixin):
    get_object: Any
    deletion: type[Deletion]

    @extend_schema(parameters=[DeletionKey])
    def destroy(self, request: Request, *arguments: Any, **options: Any) -> Response:
        return super().destroy(request, *arguments, **options)

    @extend_schema(responses={200: resolve_type_hint(Confirmation)})
    @action(detail=True, url_path="deletion", url_name="deletion", filter_backends=[])
    def confirmation(self, request: Request, pk: str) -> Response:
        """What a DELETE would take with it."""
        row = self.get_object()
        row.require_role(request.user, row.editor_role)
        return Response(self.deletion(row).confirmation())
