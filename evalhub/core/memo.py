"""Lets a request that only reads work a thing out once, however many of its parts ask for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from django.db.models import Model

M = TypeVar("M", bound=Model)
T = TypeVar("T")

_answers: ContextVar[dict[tuple, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def only_reading() -> Iterator[None]:
    token = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(token)


def once_a_read(function: Callable[[M], T]) -> Callable[[M], T]:
    """For a function of one row. Outside `only_reading` it is called each time."""

    @wraps(function)
    def remembering(row: M) -> T:
        answers = _answers.get()
        if answers is None:
            return function(row)
        key = function, row.pk
        if key not in answers:
            answers[key] = function(row)
        found: T = answers[key]
        return found

    return remembering
