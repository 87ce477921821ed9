"""Chooses the primary measure of a project, or of some of its corpora."""

from collections.abc import Sequence
from typing import Any, TypedDict

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.edits import locked
from evalhub.corpora.models import Corpus
from evalhub.metrics import catalogue
from evalhub.metrics.models import PrimaryChoice
from evalhub.metrics.services import check_project
from evalhub.scores.enabled import enabled_on
from evalhub.scores.primary import primary_of
from evalhub_client.operations.metrics import AUTOMATIC, OF_JUDGES
from scoring import InputError


class InEffect(TypedDict):
    corpus: str
    measure: str
    is_human: bool
    reason: str


def in_effect(corpus: Corpus) -> InEffect:
    primary = primary_of(corpus)
    return {
        "corpus": corpus.name,
        "measure": primary.name,
        "is_human": bool(primary.criterion),
        "reason": primary.reason,
    }


def chosen(project: Project, corpus: Corpus | None) -> str:
    """As `choose` takes it."""
    choice = PrimaryChoice.objects.filter(project=project, corpus=corpus).first()
    if choice is None:
        return AUTOMATIC
    return choice.metric.name if choice.metric else OF_JUDGES + choice.criterion


def criteria_of(project: Project) -> list[str]:
    names = project.corpora.values_list("campaigns__criteria__name", flat=True)
    return sorted(filter(None, names.order_by().distinct()))


@transaction.atomic
def choose(project: Project, measure: str, corpora: Sequence[Corpus] = ()) -> None:
    """For the `corpora` or, with none, for the project. `AUTOMATIC` takes a choice back."""
    locked(project)
    wanted = None if measure.lower() == AUTOMATIC else _fields_for(project, measure)
    places: Sequence[Corpus | None] = corpora or [None]
    for corpus in places:
        if corpus:
            check_project(project, corpus)
            _check_usable(corpus, wanted)
        before = chosen(project, corpus)
        PrimaryChoice.objects.filter(project=project, corpus=corpus).delete()
        if wanted:
            PrimaryChoice.objects.create(project=project, corpus=corpus, **wanted)
        if (now := chosen(project, corpus)) != before:
            record("Changed", corpus or project, f"its primary measure, to {now}")


def _fields_for(project: Project, measure: str) -> dict[str, Any]:
    """A metric comes before a criterion of the same name, unless that has its prefix."""
    catalogue.store_defaults([project.pk])
    if metric := project.metrics.filter(name=measure.lower()).first():
        return {"metric": metric}
    criteria = criteria_of(project)
    for criterion in criteria:
        if criterion.casefold() == measure.removeprefix(OF_JUDGES).casefold():
            return {"criterion": criterion}
    known = [*project.metrics.values_list("name", flat=True), *criteria, AUTOMATIC]
    raise InputError(f"{project} has no measure {measure!r}. Choose from: {', '.join(known)}.")


def _check_usable(corpus: Corpus, wanted: dict[str, Any] | None) -> None:
    metric = wanted and wanted.get("metric")
    if metric and metric.name not in enabled_on(corpus).usable():
        raise InputError(f"{metric} gives no scores on {corpus}. Enable or import it first.")
