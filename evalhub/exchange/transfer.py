"""Files over HTTP, for the pages and the API alike."""

import re
from dataclasses import fields
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from evalhub.exchange.exports import Export
from evalhub.formats.files import InputFile
from evalhub.formats.hints import HINTED_FILES, Hints
from evalhub.formats.writers import MEDIA_TYPES


def with_input_files(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, with each upload as an `InputFile` that carries the hints."""
    given = {name: value for name, value in arguments.items() if value not in (None, "")}
    hints = Hints(
        **{hint.name: given.pop(hint.name) for hint in fields(Hints) if hint.name in given}
    )
    return {
        n: _converted(value, hints if n in HINTED_FILES else Hints()) for n, value in given.items()
    }


def _converted(value: Any, hints: Hints) -> Any:
    if isinstance(value, list):
        return [_converted(item, hints) for item in value]
    if isinstance(value, UploadedFile) and value.file:
        return InputFile(value.name or "The upload", value.file, hints)
    return value


def download(export: Export) -> StreamingHttpResponse:
    name = re.sub(r"[^\w@.+-]+", "-", export.name).strip("-.") or "export"
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{export.suffix}")}
    return StreamingHttpResponse(
        export.chunks, content_type=MEDIA_TYPES[export.suffix], headers=headers
    )
