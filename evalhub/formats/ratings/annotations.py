"""MQM's rows, one for each error, as a rating for each judge and translation."""

from collections.abc import Iterator
from typing import Any

from evalhub.formats import mqm
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating


def read(file: InputFile) -> Iterator[Rating]:
    """In two passes, so that only the errors are held, and not the texts."""
    errors: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for _, values in mqm.annotations(file):
        found = errors.setdefault(_subject(values), [])
        if (error := mqm.error_of(values))["severity"] != "no-error":
            found.append(error)
    for line, values in mqm.annotations(file):
        if (subject := _subject(values)) in errors:
            system, segment, judge, document = subject
            rating = Rating(system, segment, judge, "mqm", None, line, document=document)
            rating.spans = errors.pop(subject)
            rating.source = mqm.unmarked(values["source"])
            rating.translation = mqm.unmarked(values["target"])
            yield rating


def _subject(values: dict[str, str]) -> tuple[str, ...]:
    return values["system"], values["seg_id"], values["rater"], values["doc"]
