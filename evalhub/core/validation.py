"""Django's field rules, applied to rows that no form has checked."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from psycopg.errors import DeadlockDetected, ForeignKeyViolation

from evalhub_client import options
from scoring import InputError


class Conflict(InputError):
    """A refusal because somebody else has changed the same thing meanwhile."""


def check_fields(model: type[Model], /, **values: Any) -> None:
    others = [field.name for field in model._meta.fields if field.name not in values]
    try:
        model(**values).clean_fields(exclude=others)
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        shown = repr(str(values[name])[:60])
        raise InputError(f"The {model._meta.verbose_name} {name} {shown}: {messages[0]}") from error


def as_refusal(error: Exception) -> InputError | None:
    """The refusal that an error stands for, if it is one."""
    if isinstance(error.__cause__, ForeignKeyViolation | DeadlockDetected):
        return Conflict(
            "Something that this needs was deleted or changed at the same moment, so nothing was "
            "stored. Try again."
        )
    return error if isinstance(error, InputError) else None


def named(rows: Any, name: str) -> Any:
    """The row of that name, or a refusal that lists some that exist."""
    if row := rows.filter(name=name).first():
        return row
    known = ", ".join(rows.values_list("name", flat=True)[:20]) or "none yet"
    raise InputError(f"There is no {rows.model._meta.verbose_name} {name!r}. There are: {known}.")


def settled(operation: options.Operation, values: Mapping[str, Any]) -> dict[str, Any]:
    """An operation's values, checked, with the defaults of those that are not given."""
    complete = options.defaults(operation) | options.given(operation, values)
    for problem in options.problems(operation, complete):
        raise InputError(problem)
    return complete
