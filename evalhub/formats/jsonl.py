"""The objects in JSON Lines, or in JSON or Parquet as if they were that; and writing them."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from evalhub.formats import binaries, json_documents, limits, parquet
from evalhub.formats.files import InputFile
from evalhub.formats.json_values import DECODER, Objects

SUFFIXES = (".jsonl", ".ndjson")


def objects(file: InputFile) -> Objects:
    """For a file of any of the `OBJECT_FORMATS`. A number is a `Number`, which is a `str`."""
    if binaries.is_parquet(file.stream) or file.hints.format == "parquet":
        return parquet.objects(file)
    return json_documents.objects(file) if _is_document(file) else _one_a_line(file)


def _is_document(file: InputFile) -> bool:
    """Whether it is JSON that does not keep to one object a line."""
    start = ""
    for chunk in file.chunks():
        start = (start + chunk).lstrip()
        if start.startswith("[") or len(start) > limits.LINE_CHARACTERS:
            return True
        if "\n" in start.rstrip() or "\r" in start.rstrip():
            break
    first, *rest = re.split("[\r\n]", start.rstrip(), maxsplit=1)
    is_line = first.rstrip().endswith("}") and (bool(rest) or file.suffix in SUFFIXES)
    return first.startswith("{") and not is_line


def _one_a_line(file: InputFile) -> Objects:
    for line, padded in enumerate(file.lines(limits.LINE_CHARACTERS), 1):
        if not (text := padded.strip()):
            continue
        try:
            parsed, end = DECODER.raw_decode(text)
        except json.JSONDecodeError as error:
            if text.startswith("```"):  # pasted from a chat or a wiki
                continue
            raise file.error(f"it is not one JSON object: {error.msg}.", line) from error
        except RecursionError as error:
            raise file.error("it is nested too deeply.", line) from error
        if end < len(text) or not isinstance(parsed, dict):
            raise file.error("each line must be one JSON object.", line)
        yield line, parsed


def write(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        # JSON allows these unescaped, but many readers would break the line at them.
        yield (
            orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)
            .decode()
            .replace("\u2028", "\\u2028")
            .replace("\u2029", "\\u2029")
            .replace("\x85", "\\u0085")
            + "\n"
        )
