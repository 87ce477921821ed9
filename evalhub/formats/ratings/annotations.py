"""MQM's rows, one for each error, as a rating for each judge and translation."""

from collections.abc import Iterator
from typing import Any

from evalhub.formats import mqm
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating
from evalhub.formats.records import Reading


def read(file: InputFile, reading: Reading) -> Iterator[Rating]:
    """In two passes, so that only the errors are held, and not the texts."""
    errors = _errors(file, reading)
    for line, values in mqm.annotations(file, reading):
        if (subject := _subject(values)) in errors:
            system, segment, judge, document = subject
            rating = Rating(system, segment, judge, "mqm", None, line, document=document)
            rating.spans = errors.pop(subject)
            rating.source = mqm.unmarked(values["source"])
            rating.translation = mqm.unmarked(values["target"])
            yield rating


def _errors(file: InputFile, reading: Reading) -> dict[tuple[str, ...], list[dict[str, Any]]]:
    errors: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    unrateable = set()
    for line, values in mqm.annotations(file, reading):
        if not values["rater"]:
            if values["severity"].strip():
                raise file.error("it has no rater.", line)
            continue  # such a row only carries a translation and its metrics
        found = errors.setdefault(_subject(values), [])
        if mqm.label(values["severity"]) == "unrateable":
            unrateable.add(_subject(values))
        elif error := mqm.error_of(values):
            found.append(error)
    for subject in unrateable:
        reading.notice(file, "what a rater marked as unrateable is left out.")
        del errors[subject]
    return errors


def _subject(values: dict[str, str]) -> tuple[str, ...]:
    return values["system"], values["segment"], values["rater"], values["doc"]
