"""The log of who changed what."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import reduce
from typing import Any

from django.db.models import Model

from evalhub.accounts.models import Change, InProject, Project


@dataclass
class Actor:
    name: Callable[[], str]
    """Asked late, since the API learns who is calling only inside the view."""
    via: str
    has_recorded: bool = False


_actor: ContextVar[Actor | None] = ContextVar("actor", default=None)


@contextmanager
def acting(actor: Actor) -> Iterator[None]:
    token = _actor.set(actor)
    try:
        yield
    finally:
        _actor.reset(token)


def actor_name() -> str:
    return actor.name() if (actor := _actor.get()) else ""


def record(verb: str, row: Model, detail: str = "") -> None:
    """Call it before deleting the row."""
    actor = _actor.get()
    project = project_of(row)
    text = f"{verb} the {row._meta.verbose_name} {row}"
    if detail:
        text += f": {detail}"
    Change.objects.create(
        project=project, actor=actor_name(), via=actor.via if actor else "", text=text
    )
    if actor:
        actor.has_recorded = True


def record_edit(verb: str, row: Model, fields: Iterable[str] = ()) -> None:
    """For the console's and the API's plain edits, unless a service has said it better."""
    if not ((actor := _actor.get()) and actor.has_recorded):
        record(verb, row, ", ".join(name.replace("_", " ") for name in fields))


def project_of(row: Any) -> Any:
    if isinstance(row, Project):
        return row
    return (
        reduce(getattr, row.project_path.split("__"), row) if isinstance(row, InProject) else None
    )
