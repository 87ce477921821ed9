"""Files over HTTP, for the pages and the API alike."""

from collections.abc import Iterator
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from evalhub.formats.files import InputFile


def with_input_files(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, with each upload as an `InputFile`."""
    return {name: _converted(value) for name, value in arguments.items() if value not in (None, "")}


def _converted(value: Any) -> Any:
    if isinstance(value, list):
        return [_converted(item) for item in value]
    if isinstance(value, UploadedFile) and value.file:
        return InputFile(value.name or "The upload", value.file)
    return value


def download(
    chunks: Iterator[bytes], name: str, suffix: str, media_type: str
) -> StreamingHttpResponse:
    filename = f"{slugify(name, allow_unicode=True) or 'export'}.{suffix}"
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(chunks, content_type=media_type, headers=headers)
