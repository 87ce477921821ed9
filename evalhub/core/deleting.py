"""Deleting a row. What a confirmation lists and what then goes come from the same rows."""

import hashlib
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any, TypedDict

from django.apps import apps
from django.db import OperationalError, transaction
from django.db.models import CASCADE, PROTECT, F, Model, Q, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from psycopg.errors import DeadlockDetected

from evalhub.accounts.models import Project
from evalhub.core.changes import project_of, record
from evalhub.core.validation import Conflict
from scoring import InputError

_TRIES = 3
_USERS_NAMED = 10

Rows = dict[type[Model], QuerySet]


class Confirmation(TypedDict):
    what: str
    goes: dict[str, int]
    """How many of each kind of thing go with it."""
    effects: list[str]
    """On what stays."""
    refusal: str | None
    key: str
    """Changes when there is more or less to lose."""


class Deletion:
    """Of a row, with all that cascades from it. A model's own class can take more, or refuse.

    A model may set `listed_when_deleted` to a filter, or to None if its rows mean nothing to
    users. It sets `is_derived` if they are worked out from others, and may have two class methods,
    which are given all that goes: `effects_of_deleting` and `before_deleting`.
    """

    def __init__(self, row: Any) -> None:
        self.row = row

    def confirmation(self) -> Confirmation:
        return self._confirmation(self.rows(lock=False))

    def carry_out(self, key: str = "") -> Confirmation:
        """With the `key` of a confirmation, it takes only what that has listed."""
        tries = 1
        while True:
            try:
                return self._carry_out(key)
            except OperationalError as error:  # a job may lock the same rows in another order
                if not isinstance(error.__cause__, DeadlockDetected) or tries == _TRIES:
                    raise
            tries += 1

    @transaction.atomic
    def _carry_out(self, key: str) -> Confirmation:
        if project := project_of(self.row):
            Project.objects.filter(pk=project.pk).update(deletions=F("deletions") + 1)
        if not self._own_row().select_for_update().exists():
            raise Conflict(f"The {self.row._meta.verbose_name} has been deleted already.")
        going = self.rows(lock=True)
        found = self._confirmation(going)
        if found["refusal"]:
            raise InputError(found["refusal"])
        if key and key != found["key"]:
            raise Conflict("What would go has changed since it was listed. Nothing was deleted.")
        record("Deleted", self.row)
        for prepare in _hooks("before_deleting"):
            prepare(going)
        self.delete()
        return found

    def _own_row(self) -> QuerySet:
        return type(self.row)._base_manager.filter(pk=self.row.pk)

    def rows(self, lock: bool) -> Rows:
        """All that goes. Locked rows can gain no others below them, as a running job's would."""
        return cascade_from(self._own_row(), lock)

    def effects(self, going: Rows) -> Iterator[str]:
        for rows in going.values():
            yield from _choices_lost(rows, going)
        for effects_of in _hooks("effects_of_deleting"):
            yield from effects_of(going)

    def refusal(self, going: Rows) -> str | None:
        for model, rows in going.items():
            for relation in _relations(model, PROTECT):
                if users := list(_staying(_pointing_at(rows, relation), going)[:_USERS_NAMED]):
                    return (
                        f"This is being judged ({'; '.join(map(str, users))}). Delete the campaign "
                        "first or, if it is `imported`, the imports of judgments."
                    )
        return None

    def delete(self) -> None:
        self._own_row().delete()

    def _confirmation(self, going: Rows) -> Confirmation:
        counts = {}
        for model, rows in going.items():
            listed = getattr(model, "listed_when_deleted", Q())
            if listed is not None and not model._meta.auto_created and model is not type(self.row):
                counts[model] = rows.filter(listed).count()
        counts = {model: count for model, count in counts.items() if count}
        at_stake = [count for count in counts.items() if not getattr(count[0], "is_derived", False)]
        return {
            "what": f"the {self.row._meta.verbose_name} {self.row}",
            "goes": {str(model._meta.verbose_name_plural): n for model, n in counts.items()},
            "effects": list(dict.fromkeys(self.effects(going))),
            "refusal": self.refusal(going),
            "key": hashlib.sha256(str(at_stake).encode()).hexdigest()[:16],
        }


def cascade_from(top: QuerySet, lock: bool) -> Rows:
    """The rows, and those that Django would delete with them. Only parents' ids are loaded."""
    paths: dict[type[Model], list[Q]] = {}
    waiting = [top]
    while waiting:
        rows = waiting.pop(0)
        relations = _relations(rows.model, CASCADE)
        parents = rows.select_for_update(of=["self"]) if lock else rows
        ids = list(parents.order_by("pk").values_list("pk", flat=True)) if relations else []
        for relation in relations if ids else []:
            path = Q(**{f"{relation.field.name}__in": ids})
            paths.setdefault(relation.related_model, []).append(path)
            waiting.append(relation.related_model._base_manager.filter(path))
    below = {model: model._base_manager.filter(reduce(or_, ways)) for model, ways in paths.items()}
    return {top.model: top} | below


def _hooks(name: str) -> list[Any]:
    return [getattr(model, name) for model in apps.get_models() if hasattr(model, name)]


def _relations(model: type[Model], on_delete: Any) -> list[Any]:
    relations: Any = get_candidate_relations_to_delete(model._meta)
    return [relation for relation in relations if relation.on_delete is on_delete]


def _pointing_at(rows: QuerySet, relation: Any) -> QuerySet:
    return relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})


def _staying(rows: QuerySet, going: Rows) -> QuerySet:
    return rows.exclude(pk__in=going[rows.model]) if rows.model in going else rows


def _choices_lost(rows: QuerySet, going: Rows) -> Iterator[str]:
    """For what has chosen some of the rows among several, as a schedule does its corpora."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if relation.many_to_many and relation.auto_created:
            for chooser in _staying(_pointing_at(rows, relation), going).distinct():
                lost = getattr(chooser, relation.field.name).filter(pk__in=rows)
                what = f"the {rows.model._meta.verbose_name} {', '.join(map(str, lost))}"
                yield f"The {chooser._meta.verbose_name} {chooser} stays, but loses {what}."
