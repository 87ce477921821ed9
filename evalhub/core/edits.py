"""Changes to a stored row. Only what is named is written, and a new name is passed on."""

from typing import Any, TypeVar

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.db.models import Model
from django.utils.module_loading import import_string

from evalhub.core.changes import record
from evalhub.core.validation import check_fields
from scoring import InputError

M = TypeVar("M", bound=Model)


def locked(row: M) -> M:
    """The row as it is now. Nobody else can change it until the transaction ends."""
    rows = type(row)._base_manager.select_for_update(no_key=True, of=["self"])
    try:
        row.refresh_from_db(from_queryset=rows)
    except ObjectDoesNotExist as error:
        raise InputError(f"The {row._meta.verbose_name} has been deleted.") from error
    return row


@transaction.atomic
def edit(row: Model, **wanted: Any) -> list[str]:
    """The names of the fields that this changed."""
    check_fields(type(row), **wanted)
    old_name = str(locked(row))
    changed = [field for field, value in wanted.items() if getattr(row, field) != value]
    if not changed:
        return []
    for field in changed:
        setattr(row, field, wanted[field])
    try:
        row.validate_constraints()
    except ValidationError as error:
        raise InputError(f"There is a {row._meta.verbose_name} {str(row)!r} already.") from error
    row.save(update_fields=changed)
    detail = ", ".join(field.replace("_", " ") for field in changed)
    if str(row) != old_name:
        detail += f" (it was {old_name})"
        for follower in settings.ON_RENAME:
            import_string(follower)(row, old_name)
    record("Changed", row, detail)
    return changed
