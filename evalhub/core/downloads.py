"""Endpoints that send files."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import viewsets
from rest_framework.request import Request

FILE = {(200, "*/*"): OpenApiTypes.BINARY}


class Downloads(viewsets.GenericViewSet):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A file is sent whatever the request accepts; an error is JSON."""
        return super().perform_content_negotiation(request, force or "export" in str(self.action))
