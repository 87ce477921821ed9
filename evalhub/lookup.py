"""Turns names into ids, so that a client can work by names and get the services' own refusals."""

from collections.abc import Callable
from typing import Any, cast

from django.db.models import Model
from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project, User
from evalhub.core.rest import validated
from evalhub.core.validation import named
from evalhub.corpora import references
from evalhub.corpora.models import Corpus
from evalhub.judging.models import JudgmentImport
from evalhub.metrics import services as metrics
from evalhub.rankers.recipes import find_output
from evalhub.systems.services import find_submission, find_version
from scoring import InputError

USUAL_PROJECT = "default"


def _find_reference(corpus: Corpus, name: str) -> Model:
    return references.find(corpus, name) or named(corpus.references.all(), name)


def _find_import(corpus: Corpus, name: str) -> Model:
    imports = list(JudgmentImport.objects.filter(campaign__corpus=corpus))
    found = [one for one in imports if name in (str(one.pk), one.file)]
    if len(found) != 1:
        known = "; ".join(f"{one}, {one.created:%Y-%m-%d %H:%M}" for one in imports) or "none"
        raise InputError(f"{name!r} is not exactly one of the imports into {corpus}: {known}.")
    return found[0]


def _find_ranker(project: Project, name: str) -> Model:
    from evalhub.rankers.services import find_ranker  # which most commands need not load

    return find_ranker(project, name)


def _find_engine(project: Project, name: str) -> Model:
    from evalhub.engines.services import find_engine

    return find_engine(project, name)


FINDERS: dict[str, tuple[str, Callable[[Any, str], Model]]] = {
    "system": ("project", lambda project, name: named(project.systems.all(), name)),
    "version": ("project", find_version),
    "output": ("project", find_output),
    "project_metric": ("project", metrics.find),
    "ranker": ("project", _find_ranker),
    "engine": ("project", _find_engine),
    "schedule": ("project", lambda project, name: named(project.schedules.all(), name)),
    "submission": ("corpus", find_submission),
    "reference": ("corpus", _find_reference),
    "metric": ("corpus", lambda corpus, name: named(corpus.imported_metrics.all(), name.lower())),
    "import": ("corpus", _find_import),
    "campaign": ("corpus", lambda corpus, name: named(corpus.campaigns.all(), name)),
    "judge": ("campaign", lambda campaign, name: named(campaign.judges.all(), name)),
}
"""For each kind of thing, what it is in and how it is found there."""


class Names(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            kind: serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
            for kind in ("project", "corpus", *FINDERS)
        }


class LookupViewSet(viewsets.ViewSet):
    @extend_schema(parameters=[Names], responses={200: resolve_type_hint(dict[str, int])})
    def list(self, request: Request) -> Response:
        """The id of each thing that is named, and of its project. A `submission` is a version on
        the `corpus`, an `output` is CORPUS:SYSTEM, an `engine` goes by its system's name, and a
        `metric` is one that was imported into the `corpus`."""
        names = validated(Names, request)
        user = cast(User, request.user)
        found: dict[str, Any] = {}
        if "corpus" in names:
            found["corpus"] = _find_corpus(user, names.get("project"), names["corpus"])
            found["project"] = found["corpus"].project
        else:
            found["project"] = _find_project(user, names.get("project"))
        for kind, (owner, find) in FINDERS.items():
            if kind in names and owner not in found:
                raise InputError(f"Name the {owner} that the {kind} is in.")
            if kind in names:
                found[kind] = find(found[owner], names[kind])
        return Response({kind: row.pk for kind, row in found.items()})


def _find_project(user: User, name: str | None) -> Project:
    """Without a name, the usual one or the user's only one."""
    projects = Project.objects.allowed(user)
    if name is not None:
        return named(projects, name)
    if usual := projects.filter(name=USUAL_PROJECT).first():
        return usual
    some = list(projects[:20])
    if len(some) != 1:
        known = ", ".join(map(str, some)) or "none yet"
        raise InputError(f"Name a project, as with --project. You can see: {known}.")
    return some[0]


def _find_corpus(user: User, project: str | None, name: str) -> Corpus:
    """Without a project, the usual one's, or the only one of that name."""
    visible = Corpus.objects.allowed(user).select_related("project")
    holders = {corpus.project.name: corpus for corpus in visible.filter(name=name)}
    if corpus := holders.get(project or USUAL_PROJECT):
        return corpus
    if project is None and len(holders) == 1:
        return holders.popitem()[1]
    if holders:
        places = " and ".join(holders)
        raise InputError(f"{name} is in the project {places}. Name that with --project.")
    return named(visible.filter(project__name=project) if project else visible, name)
